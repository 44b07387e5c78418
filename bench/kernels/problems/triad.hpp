// a = b + scalar * c.
#pragma once

#include "../harness.hpp"

namespace bench {

struct Triad {
  static constexpr double Scalar = 0.4;
  Triad(int argc, char **argv) : count(scaledSide(argc, argv, 1 << 25, 1, 1)) {}

  void report(const char *name, double seconds, const std::vector<double> &a) const {
    bool isRight = true;
    for (int i = 0; i < count; ++i)
      isRight &= isClose(a[i], b[i] + Scalar * c[i], 1e-14);
    bench::report(name, seconds, {3.0 * sizeof(double) * count, "bytes"}, isRight);
  }

  const int count;
  const std::vector<double> b = randomValues<double>(count, 0, 1),
                            c = randomValues<double>(count, 0, 1);
};

} // namespace bench
