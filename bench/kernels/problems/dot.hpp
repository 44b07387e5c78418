// The dot product of two vectors.
#pragma once

#include "../harness.hpp"

namespace bench {

struct Dot {
  Dot(int argc, char **argv) : count(scaledSide(argc, argv, 1 << 25, 1, 1)) {}

  void report(const char *name, double seconds, const std::vector<double> &sum) const {
    double expected = 0;
    for (int i = 0; i < count; ++i)
      expected += a[i] * b[i];
    bench::report(name, seconds, {2.0 * sizeof(double) * count, "bytes"},
                  isClose(sum[0], expected, 1e-10));
  }

  const int count;
  const std::vector<double> a = randomValues<double>(count, 0, 1),
                            b = randomValues<double>(count, 0, 1);
};

} // namespace bench
