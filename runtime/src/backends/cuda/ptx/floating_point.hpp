#pragma once

#include "runtime/src/backends/cuda/ptx/syntax.hpp"

namespace dpcxx::runtime::cuda::ptx {

/// Edits a kernel so that its floating-point results stay what they were whatever else ptxas
/// learns. False if that cannot be done.
/// The first word of the kernel's third parameter must be zero at each launch.
bool preserveFloatingPoint(Entry &, bool isSameAssembler);

} // namespace dpcxx::runtime::cuda::ptx
