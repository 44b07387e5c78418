#pragma once

#include "runtime/src/backends/opencl/spirv/module.hpp"

#include <map>

namespace dpcxx::runtime::spirv {

/// Rewrites each kernel so that one work-item of the driver's runs a whole work-group. It is then
/// launched over the work-groups, with a local size of 1 and three more arguments: the sides of the
/// work-group, as 64-bit integers. Returns each kernel's largest work-group, which fits the stack.
std::map<std::string, size_t> serializeKernels(Words &module, size_t maxWorkGroupSize,
                                               size_t stackSize);

} // namespace dpcxx::runtime::spirv
