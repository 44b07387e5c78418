// c = a * b in half precision on tensor cores. Each warp computes 2 x 4 pieces of 16 x 16.
#pragma once

#include "matmul.hpp"

namespace bench {

template <typename Half> struct Tensor {
  static constexpr int Piece = 16, Block = 128, Depth = 32, Threads = 256;
  /// The padding keeps a piece's rows in different banks.
  static constexpr int StrideA = Depth + 8, StrideB = Block + 8;
  struct alignas(16) Eight {
    Half values[8];
  };

  Tensor(int argc, char **argv) : n(scaledSide(argc, argv, 4096, 3, Block)) {}

  void report(const char *name, double seconds, const std::vector<float> &c) const {
    bench::report(name, seconds, {2.0 * n * n * n, "half-flops"}, isProduct(a, b, c, n, 1e-3));
  }

  const int n;
  const std::vector<Half> a = randomValues<Half>(n * n, 0, 1), b = randomValues<Half>(n * n, 0, 1);
};

} // namespace bench
