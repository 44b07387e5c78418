// The members of kernel bundles and device images.
#include "runtime/src/errors.hpp"
#include "runtime/src/programs/bundle_state.hpp"
#include "runtime/src/programs/kernel_resolution.hpp"

#include <algorithm>
#include <set>
#include <span>

using namespace dpcxx::runtime;

namespace {

bool imageHolds(const ImageRecord &image, const KernelRecord &kernel, const DeviceState *device) {
  auto position = std::ranges::find(image.kernels, &kernel);
  return position != image.kernels.end() &&
         (!device ||
          canRun(*device, image.image, image.image.kernels[position - image.kernels.begin()]));
}

std::span<const dpcxx::abi::SpecializationConstant> constantsOf(const ImageRecord &record) {
  return {record.image.specializationConstants, record.image.specializationConstantCount};
}

} // namespace

namespace dpcxx::runtime {

bool BundleState::holds(const KernelRecord &kernel, const DeviceState *device) const {
  return std::ranges::any_of(images,
                             [&](const auto &image) { return imageHolds(*image, kernel, device); });
}

std::vector<sycl::kernel_id> kernelIdsOf(const std::vector<std::shared_ptr<ImageRecord>> &images) {
  std::vector<sycl::kernel_id> ids;
  std::set<const KernelRecord *> seen;
  for (const auto &image : images)
    for (KernelRecord *kernel : image->kernels)
      if (seen.insert(kernel).second)
        ids.emplace_back(sycl::detail::from_state, immortal(kernel));
  return ids;
}

const SpecializationValues &specializationValuesOf(const BundleState &bundle) {
  return bundle.values;
}

void requireKernelIn(const BundleState &bundle, const abi::KernelHandle &handle,
                     const DeviceState &device) {
  const KernelRecord &kernel = ImageRegistry::instance().findBySymbol(handle);
  if (!bundle.holds(kernel, &device))
    fail(sycl::errc::kernel_not_supported,
         "The command group's kernel bundle does not hold the kernel '" + kernel.displayName +
             "' for the device '" + device.properties.name + "'.");
}

} // namespace dpcxx::runtime

namespace sycl {

template <bundle_state S> bool device_image<S>::has_kernel(const kernel_id &id) const noexcept {
  return imageHolds(state_of(*this), state_of(id), nullptr);
}

template <bundle_state S>
bool device_image<S>::has_kernel(const kernel_id &id, const device &target) const noexcept {
  return imageHolds(state_of(*this), state_of(id), &state_of(target));
}

template <bundle_state S> bool kernel_bundle<S>::empty() const noexcept {
  return begin() == end() && state_of(*this).foreignPrograms.empty();
}

template <bundle_state S> backend kernel_bundle<S>::get_backend() const noexcept {
  return get_context().get_backend();
}

template <bundle_state S> context kernel_bundle<S>::get_context() const noexcept {
  return toSycl(state_of(*this).context);
}

template <bundle_state S> std::vector<device> kernel_bundle<S>::get_devices() const noexcept {
  return toSycl(state_of(*this).devices);
}

template <bundle_state S> std::vector<kernel_id> kernel_bundle<S>::get_kernel_ids() const {
  return kernelIdsOf(state_of(*this).images);
}

template <bundle_state S> auto kernel_bundle<S>::begin() const -> device_image_iterator {
  return std::get<BundleState::Handles<S>>(state_of(*this).handles).data();
}

template <bundle_state S> auto kernel_bundle<S>::end() const -> device_image_iterator {
  return begin() + state_of(*this).images.size();
}

template <bundle_state S> bool kernel_bundle<S>::has_kernel(const kernel_id &id) const noexcept {
  return state_of(*this).holds(state_of(id));
}

template <bundle_state S>
bool kernel_bundle<S>::has_kernel(const kernel_id &id, const device &target) const noexcept {
  return state_of(*this).holds(state_of(id), &state_of(target));
}

template <bundle_state S>
bool kernel_bundle<S>::has_named_kernel(const dpcxx::abi::KernelHandle &name,
                                        const device *target) const noexcept try {
  const KernelRecord *kernel = ImageRegistry::instance().findByName(name);
  return kernel && state_of(*this).holds(*kernel, target ? &state_of(*target) : nullptr);
} catch (const exception &) {
  // The kernel's table cannot be read, so no bundle holds it.
  return false;
}

template <bundle_state S> kernel kernel_bundle<S>::make_kernel(const kernel_id &id) const {
  if (!has_kernel(id))
    fail(errc::invalid, "the bundle does not hold the kernel '" + state_of(id).displayName + "'");
  return {detail::from_state,
          std::make_shared<KernelState>(KernelState{shared_state(*this), &state_of(id), nullptr})};
}

template <bundle_state S>
bool kernel_bundle<S>::contains_specialization_constants() const noexcept {
  return std::ranges::any_of(state_of(*this).images,
                             [](const auto &image) { return !constantsOf(*image).empty(); });
}

template <bundle_state S> bool kernel_bundle<S>::native_specialization_constant() const noexcept {
  return contains_specialization_constants() &&
         std::ranges::all_of(state_of(*this).devices, [](const DeviceState *each) {
           return each->properties.nativeSpecializationConstants;
         });
}

template <bundle_state S> bool kernel_bundle<S>::uses_constant(const void *id) const noexcept {
  for (const auto &image : state_of(*this).images)
    for (const auto &constant : constantsOf(*image)) {
      const auto *variable =
          ImageRegistry::instance().findVariable(constant.symbol, image->table.owner);
      if (variable && variable->hostAddress == id)
        return true;
    }
  return false;
}

template <bundle_state S>
void kernel_bundle<S>::set_constant(const void *id, const void *value, size_t size) {
  state_of(*this).values.set(id, value, size);
}

template <bundle_state S> const void *kernel_bundle<S>::get_constant(const void *id) const {
  return state_of(*this).values.get(id);
}

template class device_image<bundle_state::input>;
template class device_image<bundle_state::object>;
template class device_image<bundle_state::executable>;
template class kernel_bundle<bundle_state::input>;
template class kernel_bundle<bundle_state::object>;
template class kernel_bundle<bundle_state::executable>;

} // namespace sycl
