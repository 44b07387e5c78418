#pragma once

#include "runtime/src/backends/cuda/ptx/syntax.hpp"

namespace dpcxx::runtime::cuda::ptx {

/// Whether PTX defines each floating-point result of a kernel, whatever ptxas learns about it.
bool hasExactResults(const Entry &);

} // namespace dpcxx::runtime::cuda::ptx
