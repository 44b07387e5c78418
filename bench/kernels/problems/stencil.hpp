// One step of heat diffusion, by seven points, over the inside of a cube.
#pragma once

#include "../harness.hpp"

namespace bench {

struct Stencil {
  static constexpr float Centre = 0.4F, Neighbour = 0.1F;
  Stencil(int argc, char **argv) : inner(scaledSide(argc, argv, 384, 3, 8)) {}

  void report(const char *name, double seconds, const std::vector<float> &out) const {
    bool isRight = true;
    for (int z = 1; z <= inner; ++z)
      for (int y = 1; y <= inner; ++y)
        for (int x = 1; x <= inner; ++x) {
          const int i = (z * n + y) * n + x;
          double expected = Centre * in[i];
          for (const int stride : {1, n, n * n})
            expected += Neighbour * (in[i - stride] + in[i + stride]);
          isRight &= isClose(out[i], expected, 1e-5);
        }
    bench::report(name, seconds, {2.0 * sizeof(float) * inner * inner * inner, "bytes"}, isRight);
  }

  const int inner, n = inner + 2;
  const std::vector<float> in = randomValues<float>(n * n * n, 0, 1);
};

} // namespace bench
