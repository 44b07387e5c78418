// Memory, programs and streams belong to one native context, so in a context of the user's a device
// is a new one to the runtime.
#pragma once

#include "runtime/src/platform/platform_model.hpp"

#include <functional>
#include <memory>

namespace dpcxx::runtime {

/// The device in that native context, made by `open` unless it is in use already. The result is its
/// `DeviceState::lease`; as the last copy goes, so does all that holds on to the native context.
std::shared_ptr<DeviceState> adoptDevice(DeviceState &original, void *nativeContext,
                                         const std::function<std::unique_ptr<Device>()> &open);

} // namespace dpcxx::runtime
