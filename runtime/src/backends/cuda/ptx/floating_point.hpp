#pragma once

#include "runtime/src/backends/cuda/ptx/integers.hpp"

namespace dpcxx::runtime::cuda::ptx {

/// Edits a kernel so that its floating-point results stay what they were when ptxas learns the
/// values of the registers in `learned`, and the launch's shape. False if that cannot be done.
/// The first word of the kernel's third parameter must be zero at each launch.
bool preserveFloatingPoint(Entry &, const Constants &learned, bool isSameAssembler);

} // namespace dpcxx::runtime::cuda::ptx
