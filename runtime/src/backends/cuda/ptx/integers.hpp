// ptxas folds constants by itself, but divides by one as it does by a variable.
#pragma once

#include "runtime/src/backends/cuda/ptx/ranges.hpp"

namespace dpcxx::runtime::cuda::ptx {

/// The values of registers, extended to 64 bits.
using Constants = std::unordered_map<std::string_view, uint64_t>;

/// Adds the registers whose only writer computes them from constants.
void propagate(const Entry &, Constants &);

/// Turns divisions and remainders by positive constants into multiplications and shifts.
void expandDivisions(Entry &, const Constants &, const Ranges &);

} // namespace dpcxx::runtime::cuda::ptx
