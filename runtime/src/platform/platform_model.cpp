#include "runtime/src/platform/platform_model.hpp"

#include "runtime/src/errors.hpp"
#include "runtime/src/platform/discovery.hpp"

#include <algorithm>
#include <ostream>
#include <utility>

using namespace dpcxx::runtime;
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

DeviceState *ContextState::find(const DeviceState &device) const {
  for (DeviceState *each : devices)
    if (each == &device || each->original == &device)
      return each;
  return nullptr;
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

std::vector<DeviceState *> statesOf(const std::vector<sycl::device> &devices) {
  std::vector<DeviceState *> states;
  for (const sycl::device &device : devices)
    if (std::ranges::count(states, &state_of(device)) == 0)
      states.push_back(&state_of(device));
  return states;
}

} // namespace dpcxx::runtime

namespace sycl {

std::ostream &operator<<(std::ostream &stream, backend id) {
  switch (id) {
  case backend::host:
    return stream << "host";
  case backend::opencl:
    return stream << "opencl";
  case backend::ext_oneapi_level_zero:
    return stream << "ext_oneapi_level_zero";
  case backend::ext_oneapi_cuda:
    return stream << "ext_oneapi_cuda";
  case backend::ext_oneapi_hip:
    return stream << "ext_oneapi_hip";
  case backend::ext_oneapi_native_cpu:
    return stream << "ext_oneapi_native_cpu";
  case backend::all:
    break;
  }
  return stream << "all";
}

platform::platform() : platform(device().get_platform()) {}

backend platform::get_backend() const noexcept { return state_of(*this).backend.id; }

std::vector<device> platform::get_devices(device_type type) const {
  std::vector<device> devices = toSycl(state_of(*this).devices);
  if (type == device_type::automatic)
    return {*std::ranges::max_element(devices, {}, default_selector_v)};
  std::erase_if(devices, [&](const device &each) { return !state_of(each).isOfType(type); });
  return devices;
}

bool platform::has(aspect which) const {
  return std::ranges::all_of(state_of(*this).devices,
                             [&](const DeviceState *each) { return each->has(which); });
}

bool platform::has_extension(const std::string &extension) const {
  return std::ranges::count(state_of(*this).native.extensions, extension) != 0;
}

context platform::khr_get_default_context() const { return toSycl(state_of(*this).defaultContext); }
context platform::ext_oneapi_get_default_context() const { return khr_get_default_context(); }

std::vector<platform> platform::get_platforms() {
  std::vector<platform> platforms;
  for (const Backend *each : allBackends())
    for (PlatformState *state : load(*each).platforms)
      platforms.push_back(toSycl(*state));
  return platforms;
}

device::device() : device(select_by_type(device_type::all)) {}

backend device::get_backend() const noexcept { return state_of(*this).platform.backend.id; }
bool device::is_cpu() const { return has(aspect::cpu); }
bool device::is_gpu() const { return has(aspect::gpu); }
bool device::is_accelerator() const { return has(aspect::accelerator); }
platform device::get_platform() const { return toSycl(state_of(*this).platform); }
bool device::has(aspect which) const { return state_of(*this).has(which); }

bool device::has_extension(const std::string &extension) const {
  return std::ranges::count(state_of(*this).properties.extensions, extension) != 0;
}

std::vector<device> device::refuse_partition() const {
  fail(errc::feature_not_supported,
       "the device '" + state_of(*this).properties.name + "' cannot be partitioned");
}

std::vector<device> device::get_devices(device_type type) {
  if (type == device_type::automatic && !get_devices().empty())
    return {device()};
  std::vector<device> devices;
  for (const platform &each : platform::get_platforms())
    for (const device &candidate : each.get_devices(type))
      devices.push_back(candidate);
  return devices;
}

context::context(const property_list &properties) : context(device(), properties) {}
context::context(const async_handler &handler, const property_list &properties)
    : context(device(), handler, properties) {}
context::context(const device &only, const property_list &properties)
    : context(only, async_handler(), properties) {}
context::context(const device &only, const async_handler &handler, const property_list &properties)
    : context(std::vector<device>{only}, handler, properties) {}
context::context(const platform &whole, const property_list &properties)
    : context(whole, async_handler(), properties) {}
context::context(const platform &whole, const async_handler &handler,
                 const property_list &properties)
    : context(whole.get_devices(), handler, properties) {}
context::context(const std::vector<device> &devices, const property_list &properties)
    : context(devices, async_handler(), properties) {}

context::context(const std::vector<device> &devices, const async_handler &handler,
                 const property_list &properties) {
  if (devices.empty())
    fail(errc::invalid, "a context needs at least one device");
  for (const device &each : devices)
    if (each.get_platform() != devices.front().get_platform())
      fail(errc::invalid, "the devices of a context must be of one platform");
  m_state = std::make_shared<ContextState>(ContextState{statesOf(devices), handler, properties});
}

backend context::get_backend() const noexcept { return get_platform().get_backend(); }
platform context::get_platform() const { return toSycl(state_of(*this).devices.front()->platform); }
std::vector<device> context::get_devices() const { return toSycl(state_of(*this).devices); }
const property_list &context::properties() const noexcept { return state_of(*this).properties; }

} // namespace sycl
