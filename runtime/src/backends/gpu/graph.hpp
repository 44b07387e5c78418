#pragma once

#include "runtime/src/backends/gpu/allocator.hpp"

namespace dpcxx::runtime::gpu {

std::unique_ptr<GraphBuilder> createGraphBuilder(Context &, SharedScalars &,
                                                 const DeviceProperties &);

} // namespace dpcxx::runtime::gpu
