#include "runtime/src/platform/platform_model.hpp"

#include "runtime/src/errors.hpp"

#include <algorithm>
#include <string>
#include <utility>

using sycl::info::device_type;

namespace dpcxx::runtime {

bool DeviceState::isOfType(device_type type) const {
  switch (type) {
  case device_type::cpu:
    return has(sycl::aspect::cpu);
  case device_type::gpu:
    return has(sycl::aspect::gpu);
  case device_type::accelerator:
    return has(sycl::aspect::accelerator);
  case device_type::all:
  case device_type::automatic:
    return true;
  case device_type::custom:
  case device_type::host:
    break;
  }
  return false;
}

void DeviceState::throwLost() const {
  fail(sycl::errc::runtime,
       "the device '" + properties.name +
           "' cannot be used in a forked child, since the parent had loaded its driver");
}

void DeviceState::freeQuietly(void *address) const noexcept try {
  if (!isLost())
    native.free(MemoryKind::Device, address);
} catch (const sycl::exception &) {
  // The device has failed, and taken its memory along; whoever waits for its queue is told.
  return;
}

void DeviceState::freeUnused(void *address, MemoryKind kind) const noexcept try {
  if (!isLost())
    native.freeUnused(kind, address);
} catch (const sycl::exception &) {
  return;
}

const char *nameOf(sycl::backend id) {
  using sycl::backend;
  switch (id) {
  case backend::host:
    return "host";
  case backend::opencl:
    return "opencl";
  case backend::ext_oneapi_level_zero:
    return "ext_oneapi_level_zero";
  case backend::ext_oneapi_cuda:
    return "ext_oneapi_cuda";
  case backend::ext_oneapi_hip:
    return "ext_oneapi_hip";
  case backend::ext_oneapi_native_cpu:
    return "ext_oneapi_native_cpu";
  case backend::all:
    break;
  }
  return "all";
}

void requireBackend(sycl::backend wanted, sycl::backend actual) {
  if (wanted != actual)
    fail(sycl::errc::backend_mismatch, std::string("an object of ") + nameOf(actual) +
                                           " cannot be used with native handles of " +
                                           nameOf(wanted));
}

AsyncHandler ownCopyOf(const sycl::detail::handler_ref &handler) {
  if (!handler.function)
    return nullptr;
  return
      [function = std::shared_ptr<void>(handler.copy(handler.function), handler.destroy),
       call = handler.call](const sycl::exception_list &errors) { call(function.get(), errors); };
}

DeviceState *ContextState::find(const DeviceState &device) const {
  for (DeviceState *each : devices)
    if (each == &device || each->original == &device)
      return each;
  return device.parent && find(*device.parent) ? const_cast<DeviceState *>(&device) : nullptr;
}

DeviceState &ContextState::require(const DeviceState &device) const {
  DeviceState *const found = find(device);
  if (!found)
    fail(sycl::errc::invalid, "the device '" + device.properties.name + "' is not in the context");
  return *found;
}

sycl::device toSycl(DeviceState &state) {
  return {sycl::detail::from_state, immortal(state.original ? state.original : &state)};
}
sycl::platform toSycl(PlatformState &state) { return {sycl::detail::from_state, immortal(&state)}; }
sycl::context toSycl(std::shared_ptr<ContextState> state) {
  return {sycl::detail::from_state, std::move(state)};
}

std::vector<sycl::device> toSycl(const std::vector<DeviceState *> &states) {
  std::vector<sycl::device> devices;
  for (DeviceState *state : states)
    devices.push_back(toSycl(*state));
  return devices;
}

std::vector<DeviceState *> statesOf(const sycl::detail::list<sycl::device> &devices) {
  std::vector<DeviceState *> states;
  for (const sycl::device &device : devices)
    if (std::ranges::count(states, &state_of(device)) == 0)
      states.push_back(&state_of(device));
  return states;
}

} // namespace dpcxx::runtime
