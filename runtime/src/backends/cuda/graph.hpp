#pragma once

#include "runtime/src/backends/cuda/allocator.hpp"

namespace dpcxx::runtime::cuda {

std::unique_ptr<GraphBuilder> createGraphBuilder(Context &, SharedScalars &,
                                                 const DeviceProperties &);

} // namespace dpcxx::runtime::cuda
