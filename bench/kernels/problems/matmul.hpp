// c = a * b for square matrices, in tiles that pass through local memory.
#pragma once

#include "../harness.hpp"

namespace bench {

/// Checks one element of each row.
template <typename T>
bool isProduct(const std::vector<T> &a, const std::vector<T> &b, const std::vector<float> &c, int n,
               double tolerance) {
  bool isRight = true;
  for (int row = 0; row < n; ++row) {
    const int column = row * 37 % n;
    double expected = 0;
    for (int k = 0; k < n; ++k)
      expected += float(a[row * n + k]) * float(b[k * n + column]);
    isRight &= isClose(c[row * n + column], expected, tolerance);
  }
  return isRight;
}

struct Matmul {
  static constexpr int Tile = 16;
  Matmul(int argc, char **argv) : n(scaledSide(argc, argv, 4096, 3, Tile)) {}

  void report(const char *name, double seconds, const std::vector<float> &c) const {
    bench::report(name, seconds, {2.0 * n * n * n, "flops"}, isProduct(a, b, c, n, 1e-4));
  }

  const int n;
  const std::vector<float> a = randomValues<float>(n * n, 0, 1),
                           b = randomValues<float>(n * n, 0, 1);
};

} // namespace bench
