// Messages for when the program's device code and the machine's devices do not match.
#pragma once

#include "runtime/src/platform/platform_model.hpp"
#include "runtime/src/programs/image_registry.hpp"

#include <string>

namespace dpcxx::runtime {

/// `wanted` is `custom` for a selector of the user's.
std::string explainNoDevice(sycl::info::device_type wanted);
std::string explainNoImage(const KernelRecord &, const DeviceState &);

} // namespace dpcxx::runtime
