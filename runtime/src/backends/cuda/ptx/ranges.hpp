// ptxas draws no conclusion from the bounds of an id, even with `.reqntid`.
#pragma once

#include "runtime/src/backends/cuda/ptx/syntax.hpp"

namespace dpcxx::runtime::cuda::ptx {

/// Of a register's value as a signed number, with both ends included.
struct Range {
  __int128_t low, high;
};
using Ranges = std::unordered_map<std::string_view, Range>;

/// Adds the registers of 32 or 64 bits whose only writer computes them from those in `ranges`.
void propagate(const Entry &, Ranges &);

/// Replaces the comparisons whose result follows from the ranges.
void decideComparisons(Entry &, const Ranges &);

} // namespace dpcxx::runtime::cuda::ptx
