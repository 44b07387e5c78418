#pragma once

#include "runtime/src/backends/cuda/ptx/ranges.hpp"

namespace dpcxx::runtime::cuda::ptx {

/// Computes each address that is linear in the ids as a captured pointer, a 32-bit index and a
/// constant. `captured` are registers that hold nothing but one value from the closure.
void simplifyAddresses(Entry &, const Ranges &, const Names &captured);

} // namespace dpcxx::runtime::cuda::ptx
