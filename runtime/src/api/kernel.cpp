// Kernel ids, kernels and their information queries.
#include "runtime/src/answers.hpp"
#include "runtime/src/arithmetic.hpp"
#include "runtime/src/errors.hpp"
#include "runtime/src/programs/bundle_state.hpp"
#include "runtime/src/programs/kernel_resolution.hpp"

#include <algorithm>
#include <string>

using namespace dpcxx::runtime;

namespace sycl {

const char *kernel_id::get_name() const noexcept { return state_of(*this).displayName.c_str(); }

kernel_id detail::find_kernel_id(const dpcxx::abi::KernelHandle &name) {
  KernelRecord *kernel = ImageRegistry::instance().findByName(name);
  if (!kernel)
    fail(errc::runtime, std::string("The program holds no kernel with the name '") +
                            (name.symbol ? name.symbol : "") + "'.");
  return {from_state, immortal(kernel)};
}

detail::list<kernel_id> detail::list_kernel_ids() {
  return kernelIdsOf(ImageRegistry::instance().images());
}

backend kernel::get_backend() const noexcept { return get_context().get_backend(); }
context kernel::get_context() const { return toSycl(state_of(*this).bundle->context); }

kernel_bundle<bundle_state::executable> kernel::get_kernel_bundle() const {
  return {detail::from_state, state_of(*this).bundle};
}

namespace info::kernel {

uint32_t num_args::query(const sycl::kernel &self) {
  if (!state_of(self).foreign)
    fail(errc::invalid, "only kernels from make_kernel have a number of arguments");
  return state_of(self).foreign->argumentCount();
}

Answer<function_name> function_name::query(const sycl::kernel &self) {
  return toExported(std::string(prepareOnAnyDevice(state_of(self))->description.entry));
}

Answer<attributes> attributes::query(const sycl::kernel &self) {
  if (state_of(self).foreign)
    return toExported(state_of(self).foreign->attributes());
  const dpcxx::abi::Kernel &description = prepareOnAnyDevice(state_of(self))->description;
  std::string text;
  if (description.requiredWorkGroupSize[0])
    text = "reqd_work_group_size(" + requiredWorkGroupSizeText(description) + ')';
  if (description.requiredSubGroupSize)
    text += (text.empty() ? "" : " ") + std::string("reqd_sub_group_size(") +
            std::to_string(description.requiredSubGroupSize) + ')';
  return toExported(text);
}

} // namespace info::kernel

namespace info::kernel_device_specific {

#define ANSWER(descriptor, ...)                                                                    \
  descriptor::return_type descriptor::query(const sycl::kernel &self,                              \
                                            const sycl::device &target) {                          \
    const PreparedKernelPtr prepared = prepareKernel(state_of(self), state_of(target));            \
    [[maybe_unused]] const Kernel &kernel = prepared->kernel;                                      \
    [[maybe_unused]] const dpcxx::abi::Kernel &description = prepared->description;                \
    return __VA_ARGS__;                                                                            \
  }

static size_t largestWorkGroup(const Kernel &kernel, const dpcxx::abi::Kernel &description) {
  const uint32_t *required = description.requiredWorkGroupSize;
  return required[0] ? size_t(required[0]) * std::max(required[1], 1u) * std::max(required[2], 1u)
                     : kernel.limits().maxWorkGroupSize;
}

static uint32_t subGroupSize(const Kernel &kernel) {
  return std::max(kernel.limits().subGroupSize, 1u);
}

ANSWER(work_group_size, largestWorkGroup(kernel, description))
ANSWER(compile_work_group_size,
       {description.requiredWorkGroupSize[2], description.requiredWorkGroupSize[1],
        description.requiredWorkGroupSize[0]})
ANSWER(preferred_work_group_size_multiple, kernel.limits().preferredWorkGroupMultiple)
ANSWER(private_mem_size, kernel.limits().privateMemorySize)
ANSWER(max_sub_group_size, subGroupSize(kernel))
ANSWER(max_num_sub_groups, divideUp(largestWorkGroup(kernel, description), subGroupSize(kernel)))
ANSWER(compile_sub_group_size, description.requiredSubGroupSize)
ANSWER(compile_num_sub_groups, 0)

range<3> global_work_size::query(const sycl::kernel &, const sycl::device &) {
  fail(errc::invalid, "only built-in kernels and custom devices have a global work size");
}

} // namespace info::kernel_device_specific
} // namespace sycl
