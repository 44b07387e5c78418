// A loop that strides by the size of the group or of the launch often runs once. ptxas does not see
// that, and unrolls it as soon as the stride is constant.
#pragma once

#include "runtime/src/backends/cuda/ptx/ranges.hpp"

namespace dpcxx::runtime::cuda::ptx {

/// Replaces the comparisons whose result follows from ranges that hold throughout the kernel.
void decideComparisons(Entry &, const Ranges &);

} // namespace dpcxx::runtime::cuda::ptx
