// The members of platforms, devices and contexts.
#include "runtime/src/errors.hpp"
#include "runtime/src/platform/discovery.hpp"
#include "runtime/src/programs/image_registry.hpp"

#include <algorithm>
#include <ostream>

using namespace dpcxx::runtime;
using sycl::info::device_type;

namespace sycl {

std::ostream &operator<<(std::ostream &stream, backend id) { return stream << nameOf(id); }

platform::platform() : platform(device().get_platform()) {}

backend platform::get_backend() const noexcept { return state_of(*this).backend.id; }

detail::list<device> platform::list_devices(device_type type) const {
  std::vector<device> devices = toSycl(state_of(*this).devices);
  if (type == device_type::automatic)
    return std::vector{*std::ranges::max_element(devices, {}, default_selector_v)};
  std::erase_if(devices, [&](const device &each) { return !state_of(each).isOfType(type); });
  return devices;
}

bool platform::has(aspect which) const {
  return std::ranges::all_of(state_of(*this).devices,
                             [&](const DeviceState *each) { return each->has(which); });
}

bool platform::lists_extension(const char *extension) const {
  return std::ranges::count(state_of(*this).native.extensions, extension) != 0;
}

context platform::khr_get_default_context() const { return toSycl(state_of(*this).defaultContext); }
context platform::ext_oneapi_get_default_context() const { return khr_get_default_context(); }

static bool canRunProgram(const platform &candidate) {
  return ImageRegistry::instance().anyImage([&](const dpcxx::abi::Image &image) {
    return std::ranges::any_of(state_of(candidate).devices, [&](const DeviceState *each) {
      return each->native.suitability(image) != 0;
    });
  });
}

detail::list<platform> platform::list_platforms() {
  std::vector<platform> platforms;
  for (const Backend *each : allBackends())
    for (PlatformState *state : load(*each).platforms)
      platforms.push_back(toSycl(*state));
  // The host's processors are there on every machine, and programs submit to all that they find.
  if (std::ranges::any_of(platforms, canRunProgram))
    std::erase_if(platforms, [](const platform &each) {
      return state_of(each).backend.traits.isHost && !canRunProgram(each);
    });
  return platforms;
}

device::device() : device(select_by_type(device_type::all)) {}

backend device::get_backend() const noexcept { return state_of(*this).platform.backend.id; }
bool device::is_cpu() const { return has(aspect::cpu); }
bool device::is_gpu() const { return has(aspect::gpu); }
bool device::is_accelerator() const { return has(aspect::accelerator); }
platform device::get_platform() const { return toSycl(state_of(*this).platform); }
bool device::has(aspect which) const { return state_of(*this).has(which); }

bool device::lists_extension(const char *extension) const {
  return std::ranges::count(state_of(*this).properties.extensions, extension) != 0;
}

detail::list<device> device::list_devices(device_type type) {
  if (type == device_type::automatic && !get_devices().empty())
    return std::vector{device()};
  std::vector<device> devices;
  for (const platform &each : platform::get_platforms())
    for (const device &candidate : each.get_devices(type))
      devices.push_back(candidate);
  return devices;
}

context::context(const property_list &properties) : context(device(), properties) {}
context::context(const device &only, const property_list &properties)
    : context(detail::handler_ref(), {only}, properties) {}
context::context(const platform &whole, const property_list &properties)
    : context(whole.get_devices(), properties) {}
context::context(const detail::list<device> &devices, const property_list &properties)
    : context(detail::handler_ref(), devices, properties) {}

context::context(const detail::handler_ref &onError, const detail::list<device> &devices,
                 const property_list &properties) {
  if (devices.empty())
    fail(errc::invalid, "a context needs at least one device");
  for (const device &each : devices)
    if (each.get_platform() != devices.begin()->get_platform())
      fail(errc::invalid, "the devices of a context must be of one platform");
  m_state = std::make_shared<ContextState>(
      ContextState{statesOf(devices), ownCopyOf(onError), properties});
}

backend context::get_backend() const noexcept { return get_platform().get_backend(); }
platform context::get_platform() const { return toSycl(state_of(*this).devices.front()->platform); }
detail::list<device> detail::devices_of(const context &self) {
  return toSycl(state_of(self).devices);
}
const property_list &context::properties() const noexcept { return state_of(*this).properties; }

} // namespace sycl
