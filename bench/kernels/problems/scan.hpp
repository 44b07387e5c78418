// An inclusive prefix sum: scan each tile, scan the tiles' totals likewise, and add them back.
#pragma once

#include "../harness.hpp"

namespace bench {

struct Scan {
  static constexpr int Tile = 256;
  Scan(int argc, char **argv) : count(scaledSide(argc, argv, 1 << 25, 1, 1)) {}

  static int tilesFor(int count) { return (count + Tile - 1) / Tile; }
  /// Room for the totals of every level.
  int scratchCount() const { return 2 * tilesFor(count) + 4; }

  void report(const char *name, double seconds, const std::vector<unsigned> &sums) const {
    bool isRight = true;
    unsigned expected = 0;
    for (int i = 0; i < count; ++i)
      isRight &= sums[i] == (expected += values[i]);
    bench::report(name, seconds, {4.0 * sizeof(unsigned) * count, "bytes"}, isRight);
  }

  const int count;
  const std::vector<unsigned> values = randomValues<unsigned>(count, 0, 100);
};

} // namespace bench
