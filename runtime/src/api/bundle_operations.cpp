// Getting, joining and building kernel bundles.
#include "runtime/src/errors.hpp"
#include "runtime/src/programs/bundle_state.hpp"
#include "runtime/src/programs/kernel_resolution.hpp"

#include <algorithm>
#include <utility>

using namespace dpcxx::runtime;

namespace sycl {
namespace {

using Devices = std::vector<device>;
using KernelIds = std::vector<kernel_id>;

template <typename T> void addOnce(std::vector<T> &list, const T &element) {
  if (std::ranges::count(list, element) == 0)
    list.push_back(element);
}

BundleState emptyBundle(const context &owner, const Devices &devices) {
  BundleState bundle{.context = shared_state(owner), .devices = statesOf(devices)};
  if (devices.empty())
    fail(errc::invalid, "a kernel bundle needs at least one device");
  for (DeviceState *&each : bundle.devices) {
    DeviceState *inContext = bundle.context->find(*each);
    if (!inContext)
      fail(errc::invalid, "the device '" + each->properties.name + "' is not in the context");
    each = inContext;
  }
  return bundle;
}

/// Adds the image that each device would run. False if none of them can run the kernel.
bool addKernel(BundleState &bundle, const kernel_id &id) {
  bool added = false;
  for (const DeviceState *each : bundle.devices)
    if (auto image = compatibleImage(state_of(id), *each)) {
      addOnce(bundle.images, image->record);
      added = true;
    }
  return added;
}

BundleState wholeBundle(const context &owner, const Devices &devices) {
  BundleState bundle = emptyBundle(owner, devices);
  for (const kernel_id &id : get_kernel_ids())
    addKernel(bundle, id);
  return bundle;
}

/// Programs make executable bundles to have the device's compiler run now, not in a timed launch.
void loadKernels(const BundleState &bundle) {
  for (const kernel_id &id : kernelIdsOf(bundle.images))
    for (DeviceState *each : bundle.devices)
      if (compatibleImage(state_of(id), *each))
        prepareKernel(state_of(id), *each, &bundle.values);
}

template <bundle_state State> kernel_bundle<State> finish(BundleState bundle) {
  if (State == bundle_state::executable)
    loadKernels(bundle);
  for (const auto &image : bundle.images)
    std::get<BundleState::Handles<State>>(bundle.handles).emplace_back(detail::from_state, image);
  return {detail::from_state, std::make_shared<BundleState>(std::move(bundle))};
}

/// The images and constants of the parts, for devices that each part must have.
template <bundle_state State>
BundleState combine(const std::vector<kernel_bundle<State>> &parts, const Devices &devices) {
  if (parts.empty())
    fail(errc::invalid, "there are no kernel bundles to combine");
  BundleState bundle = emptyBundle(parts.front().get_context(), devices);
  for (const auto &part : parts) {
    const BundleState &state = state_of(part);
    if (state.context != bundle.context)
      fail(errc::invalid, "the kernel bundles have different contexts");
    for (const DeviceState *each : bundle.devices)
      if (std::ranges::count(state.devices, each) == 0)
        fail(errc::invalid, "a kernel bundle lacks the device '" + each->properties.name + "'");
    for (const auto &image : state.images)
      addOnce(bundle.images, image);
    for (const auto &program : state.foreignPrograms)
      addOnce(bundle.foreignPrograms, program);
    bundle.values.merge(state.values);
  }
  return bundle;
}

} // namespace

template <bundle_state S>
kernel_bundle<S> get_kernel_bundle(const context &owner, const Devices &devices) {
  return finish<S>(wholeBundle(owner, devices));
}

template <bundle_state S>
kernel_bundle<S> get_kernel_bundle(const context &owner, const Devices &devices,
                                   const KernelIds &ids) {
  BundleState bundle = emptyBundle(owner, devices);
  for (const kernel_id &id : ids)
    if (!addKernel(bundle, id))
      fail(errc::invalid,
           "none of the devices can run the kernel '" + state_of(id).displayName + "'");
  return finish<S>(std::move(bundle));
}

template <bundle_state S>
kernel_bundle<S> detail::select_images(const context &owner, const Devices &devices,
                                       const std::function<bool(const device_image<S> &)> &wanted) {
  BundleState bundle = wholeBundle(owner, devices);
  std::erase_if(bundle.images, [&](const auto &image) { return !wanted({from_state, image}); });
  return finish<S>(std::move(bundle));
}

template <bundle_state S> bool has_kernel_bundle(const context &owner, const Devices &devices) {
  return !wholeBundle(owner, devices).images.empty();
}

template <bundle_state S>
bool has_kernel_bundle(const context &owner, const Devices &devices, const KernelIds &ids) {
  BundleState bundle = emptyBundle(owner, devices);
  return std::ranges::all_of(ids, [&](const kernel_id &id) { return addKernel(bundle, id); });
}

template <bundle_state S> kernel_bundle<S> get_kernel_bundle(const context &owner) {
  return get_kernel_bundle<S>(owner, owner.get_devices());
}

template <bundle_state S>
kernel_bundle<S> get_kernel_bundle(const context &owner, const KernelIds &ids) {
  return get_kernel_bundle<S>(owner, owner.get_devices(), ids);
}

template <bundle_state S> bool has_kernel_bundle(const context &owner) {
  return has_kernel_bundle<S>(owner, owner.get_devices());
}

template <bundle_state S> bool has_kernel_bundle(const context &owner, const KernelIds &ids) {
  return has_kernel_bundle<S>(owner, owner.get_devices(), ids);
}

template <bundle_state S> kernel_bundle<S> join(const std::vector<kernel_bundle<S>> &parts) {
  if (parts.empty())
    return finish<S>(emptyBundle(platform().khr_get_default_context(), {device()}));
  BundleState bundle = combine(parts, parts.front().get_devices());
  for (const auto &part : parts)
    if (state_of(part).devices.size() != bundle.devices.size())
      fail(errc::invalid, "the kernel bundles have different devices");
  return finish<S>(std::move(bundle));
}

#define INSTANTIATE(S)                                                                             \
  template kernel_bundle<S> get_kernel_bundle<S>(const context &);                                 \
  template kernel_bundle<S> get_kernel_bundle<S>(const context &, const Devices &);                \
  template kernel_bundle<S> get_kernel_bundle<S>(const context &, const KernelIds &);              \
  template kernel_bundle<S> get_kernel_bundle<S>(const context &, const Devices &,                 \
                                                 const KernelIds &);                               \
  template kernel_bundle<S> detail::select_images<S>(                                              \
      const context &, const Devices &, const std::function<bool(const device_image<S> &)> &);     \
  template bool has_kernel_bundle<S>(const context &);                                             \
  template bool has_kernel_bundle<S>(const context &, const Devices &);                            \
  template bool has_kernel_bundle<S>(const context &, const KernelIds &);                          \
  template bool has_kernel_bundle<S>(const context &, const Devices &, const KernelIds &);         \
  template kernel_bundle<S> join<S>(const std::vector<kernel_bundle<S>> &);
INSTANTIATE(bundle_state::input)
INSTANTIATE(bundle_state::object)
INSTANTIATE(bundle_state::executable)

bool is_compatible(const KernelIds &ids, const device &target) {
  return std::ranges::all_of(ids, [&](const kernel_id &id) {
    return compatibleImage(state_of(id), state_of(target)).has_value();
  });
}

using detail::executable_bundle;
using detail::input_bundle;
using detail::object_bundle;

object_bundle compile(const input_bundle &input, const Devices &devices, const property_list &) {
  return finish<bundle_state::object>(combine(std::vector{input}, devices));
}

object_bundle compile(const input_bundle &input, const property_list &properties) {
  return compile(input, input.get_devices(), properties);
}

executable_bundle link(const std::vector<object_bundle> &objects, const Devices &devices,
                       const property_list &) {
  return finish<bundle_state::executable>(combine(objects, devices));
}

executable_bundle link(const std::vector<object_bundle> &objects, const property_list &properties) {
  Devices common = objects.empty() ? Devices() : objects.front().get_devices();
  for (const object_bundle &object : objects)
    std::erase_if(common, [&](const device &each) {
      return std::ranges::count(object.get_devices(), each) == 0;
    });
  return link(objects, common, properties);
}

executable_bundle link(const object_bundle &object, const Devices &devices,
                       const property_list &properties) {
  return link(std::vector{object}, devices, properties);
}

executable_bundle link(const object_bundle &object, const property_list &properties) {
  return link(object, object.get_devices(), properties);
}

executable_bundle build(const input_bundle &input, const Devices &devices,
                        const property_list &properties) {
  return link(compile(input, devices, properties), properties);
}

executable_bundle build(const input_bundle &input, const property_list &properties) {
  return build(input, input.get_devices(), properties);
}

} // namespace sycl
