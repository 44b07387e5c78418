// Getting, joining and building kernel bundles.
#include "runtime/src/errors.hpp"
#include "runtime/src/programs/bundle_state.hpp"
#include "runtime/src/programs/kernel_resolution.hpp"

#include <algorithm>
#include <utility>

using namespace dpcxx::runtime;

namespace sycl {
namespace {

using Devices = detail::list<device>;
using KernelIds = detail::list<kernel_id>;

template <typename T> void addOnce(std::vector<T> &list, const T &element) {
  if (std::ranges::count(list, element) == 0)
    list.push_back(element);
}

BundleState emptyBundle(const context &owner, const Devices &devices) {
  BundleState bundle{.context = shared_state(owner), .devices = statesOf(devices)};
  if (devices.empty())
    fail(errc::invalid, "a kernel bundle needs at least one device");
  for (DeviceState *&each : bundle.devices)
    each = &bundle.context->require(*each);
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
void loadKernels(BundleState &bundle) {
  for (const kernel_id &id : kernelIdsOf(bundle.images))
    for (DeviceState *each : bundle.devices)
      if (compatibleImage(state_of(id), *each))
        bundle.loadedKernels.push_back(prepareKernel(state_of(id), *each, &bundle.values));
}

template <bundle_state State> std::shared_ptr<const void> handlesOf(const BundleState &bundle) {
  const auto handles = std::make_shared<std::vector<device_image<State>>>();
  for (const auto &image : bundle.images)
    handles->emplace_back(detail::from_state, image);
  return {handles, handles->data()};
}

std::shared_ptr<void> finish(bundle_state state, BundleState bundle) {
  using enum bundle_state;
  if (bundle.buildForeignPrograms)
    bundle.buildForeignPrograms(bundle, state);
  if (state == executable)
    loadKernels(bundle);
  bundle.imageHandles = state == input    ? handlesOf<input>(bundle)
                        : state == object ? handlesOf<object>(bundle)
                                          : handlesOf<executable>(bundle);
  return std::make_shared<BundleState>(std::move(bundle));
}

/// The images and constants of the parts, for devices that each part must have.
template <typename Bundle>
BundleState combine(const detail::list<Bundle> &parts, const Devices &devices) {
  if (parts.empty())
    fail(errc::invalid, "there are no kernel bundles to combine");
  BundleState bundle = emptyBundle(parts.begin()->get_context(), devices);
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
    if (state.buildForeignPrograms)
      bundle.buildForeignPrograms = state.buildForeignPrograms;
    bundle.values.merge(state.values);
  }
  return bundle;
}

} // namespace

std::shared_ptr<void> detail::select_kernels(bundle_state state, const context &owner,
                                             const Devices &devices, const KernelIds *ids) {
  if (!ids)
    return finish(state, wholeBundle(owner, devices));
  BundleState bundle = emptyBundle(owner, devices);
  for (const kernel_id &id : *ids)
    if (!addKernel(bundle, id))
      fail(errc::invalid,
           "none of the devices can run the kernel '" + state_of(id).displayName + "'");
  return finish(state, std::move(bundle));
}

std::shared_ptr<void> detail::select_images(bundle_state state, const context &owner,
                                            const Devices &devices,
                                            bool (*isWanted)(void *, const std::shared_ptr<void> &),
                                            void *selector) {
  BundleState bundle = wholeBundle(owner, devices);
  std::erase_if(bundle.images, [&](const auto &image) { return !isWanted(selector, image); });
  return finish(state, std::move(bundle));
}

bool detail::has_kernels(const context &owner, const Devices &devices, const KernelIds *ids) {
  if (!ids)
    return !wholeBundle(owner, devices).images.empty();
  BundleState bundle = emptyBundle(owner, devices);
  return std::ranges::all_of(*ids, [&](const kernel_id &id) { return addKernel(bundle, id); });
}

std::shared_ptr<void> detail::join_bundles(bundle_state state, const list<bundle_base> &parts) {
  if (parts.empty())
    return finish(state, emptyBundle(platform().khr_get_default_context(), {device()}));
  BundleState bundle = combine(parts, parts.begin()->get_devices());
  for (const auto &part : parts)
    if (state_of(part).devices.size() != bundle.devices.size())
      fail(errc::invalid, "the kernel bundles have different devices");
  return finish(state, std::move(bundle));
}

bool is_compatible(const KernelIds &ids, const device &target) {
  return std::ranges::all_of(ids, [&](const kernel_id &id) {
    return compatibleImage(state_of(id), state_of(target)).has_value();
  });
}

using detail::executable_bundle;
using detail::input_bundle;
using detail::object_bundle;

object_bundle compile(const input_bundle &input, const Devices &devices, const property_list &) {
  return {detail::from_state,
          finish(bundle_state::object, combine<input_bundle>({input}, devices))};
}

object_bundle compile(const input_bundle &input, const property_list &properties) {
  return compile(input, input.get_devices(), properties);
}

executable_bundle link(const detail::list<object_bundle> &objects, const Devices &devices,
                       const property_list &) {
  return {detail::from_state, finish(bundle_state::executable, combine(objects, devices))};
}

executable_bundle link(const detail::list<object_bundle> &objects,
                       const property_list &properties) {
  auto common = objects.empty() ? std::vector<device>() : objects.begin()->get_devices();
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
