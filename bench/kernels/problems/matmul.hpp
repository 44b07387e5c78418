// c = a * b for square matrices, in tiles that pass through local memory.
#pragma once

#include "../harness.hpp"

namespace bench {

struct Matmul {
  static constexpr int Tile = 16;
  Matmul(int argc, char **argv) : n(scaledSide(argc, argv, 4096, 3, Tile)) {}

  void report(const char *name, double seconds, const std::vector<float> &c) const {
    bool isRight = true;
    for (int row = 0; row < n; ++row) {
      const int column = row * 37 % n;
      double expected = 0;
      for (int k = 0; k < n; ++k)
        expected += a[row * n + k] * b[k * n + column];
      isRight &= isClose(c[row * n + column], expected, 1e-4);
    }
    bench::report(name, seconds, {2.0 * n * n * n, "flops"}, isRight);
  }

  const int n;
  const std::vector<float> a = randomValues<float>(n * n, 0, 1),
                           b = randomValues<float>(n * n, 0, 1);
};

} // namespace bench
