// The members of kernel bundles and device images.
#include "runtime/src/errors.hpp"
#include "runtime/src/programs/bundle_state.hpp"
#include "runtime/src/programs/kernel_resolution.hpp"

#include <algorithm>

#include <span>

using namespace dpcxx::runtime;

namespace {

std::span<const dpcxx::abi::SpecializationConstant> constantsOf(const ImageRecord &record) {
  return {record.image.specializationConstants, record.image.specializationConstantCount};
}

} // namespace

namespace sycl::detail {

bool image_base::has_kernel(const kernel_id &id) const noexcept {
  return imageHolds(state_of(*this), state_of(id), nullptr);
}

bool image_base::has_kernel(const kernel_id &id, const device &target) const noexcept {
  return imageHolds(state_of(*this), state_of(id), &state_of(target));
}

bool bundle_base::empty() const noexcept {
  return image_count() == 0 && state_of(*this).foreignPrograms.empty();
}

backend bundle_base::get_backend() const noexcept { return get_context().get_backend(); }

context bundle_base::get_context() const noexcept { return toSycl(state_of(*this).context); }

list<device> bundle_base::list_devices() const { return toSycl(state_of(*this).devices); }

list<kernel_id> bundle_base::list_kernel_ids() const { return kernelIdsOf(state_of(*this).images); }

const void *bundle_base::images() const { return state_of(*this).imageHandles.get(); }
size_t bundle_base::image_count() const { return state_of(*this).images.size(); }

bool bundle_base::has_kernel(const kernel_id &id) const noexcept {
  return state_of(*this).holds(state_of(id));
}

bool bundle_base::has_kernel(const kernel_id &id, const device &target) const noexcept {
  return state_of(*this).holds(state_of(id), &state_of(target));
}

bool bundle_base::has_named_kernel(const dpcxx::abi::KernelHandle &name,
                                   const device *target) const noexcept try {
  const KernelRecord *kernel = ImageRegistry::instance().findByName(name);
  return kernel && state_of(*this).holds(*kernel, target ? &state_of(*target) : nullptr);
} catch (const exception &) {
  // The kernel's table cannot be read, so no bundle holds it.
  return false;
}

kernel bundle_base::make_kernel(const kernel_id &id) const {
  if (!has_kernel(id))
    fail(errc::invalid, "the bundle does not hold the kernel '" + state_of(id).displayName + "'");
  return {from_state,
          std::make_shared<KernelState>(KernelState{shared_state(*this), &state_of(id), nullptr})};
}

bool bundle_base::contains_specialization_constants() const noexcept {
  return std::ranges::any_of(state_of(*this).images,
                             [](const auto &image) { return !constantsOf(*image).empty(); });
}

bool bundle_base::native_specialization_constant() const noexcept {
  return contains_specialization_constants() &&
         std::ranges::all_of(state_of(*this).devices, [](const DeviceState *each) {
           return each->properties.nativeSpecializationConstants;
         });
}

bool bundle_base::uses_constant(const void *id) const noexcept {
  for (const auto &image : state_of(*this).images)
    for (const auto &constant : constantsOf(*image)) {
      const auto *variable =
          ImageRegistry::instance().findVariable(constant.symbol, image->table.owner);
      if (variable && variable->hostAddress == id)
        return true;
    }
  return false;
}

void bundle_base::set_constant(const void *id, const void *value, size_t size) {
  state_of(*this).values.set(id, value, size);
}

const void *bundle_base::get_constant(const void *id) const {
  return state_of(*this).values.get(id);
}

} // namespace sycl::detail
