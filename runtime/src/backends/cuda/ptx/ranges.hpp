// ptxas draws no conclusion from the bounds of an id, even with `.reqntid`.
#pragma once

#include "runtime/src/backends/cuda/ptx/syntax.hpp"

namespace dpcxx::runtime::cuda::ptx {

/// Of a register's value as a signed number, with both ends included.
struct Range {
  __int128_t low, high;
};
using Ranges = std::unordered_map<std::string_view, Range>;

/// Of what the statement writes to a register of 32 or 64 bits. The ranges in `always` hold
/// throughout the kernel, and those in `here` before this statement.
std::optional<Range> rangeOf(const Statement &, const Ranges &always, const Ranges &here = {});
/// Likewise for a comparison of integers.
std::optional<bool> outcomeOf(const Statement &, const Ranges &always, const Ranges &here = {});

/// Adds the registers of 32 or 64 bits whose only writer computes them from those in `ranges`.
void propagate(const Entry &, Ranges &);

} // namespace dpcxx::runtime::cuda::ptx
