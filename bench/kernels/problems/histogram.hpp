// Counts values with atomics: first in each work-group's local memory, then globally.
#pragma once

#include "../harness.hpp"

namespace bench {

struct Histogram {
  static constexpr int Bins = 256, ValuesPerItem = 64;
  Histogram(int argc, char **argv)
      : count(scaledSide(argc, argv, 1 << 26, 1, Bins * ValuesPerItem)) {}

  void report(const char *name, double seconds, const std::vector<unsigned> &bins) const {
    std::vector<unsigned> expected(Bins);
    for (const unsigned value : values)
      ++expected[value % Bins];
    bench::report(name, seconds, {1.0 * sizeof(unsigned) * count, "bytes"}, bins == expected);
  }

  const int count;
  const std::vector<unsigned> values = randomValues<unsigned>(count, 0, 1 << 20);
};

} // namespace bench
