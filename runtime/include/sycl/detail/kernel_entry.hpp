// The templates by which the compiler finds kernels. It knows them by name.
#pragma once

#include <sycl/detail/kernel_abi.hpp>
#include <sycl/detail/launch_options.hpp>

extern "C" __attribute__((visibility("hidden"))) void *__dso_handle;

/// Keeps a template that depends on a kernel's type inside its shared library, so that two
/// libraries may use one name for different kernels.
#define DPCXX_HIDDEN __attribute__((visibility("hidden")))

namespace sycl::detail {

/// The `Name` of a kernel that the user did not name. `Function` is the user's function object.
template <typename Function> struct unnamed_kernel;

#ifdef __SYCL_DEVICE_ONLY__
/// Where a work-item starts. `Invoker` builds the item and calls the closure.
template <typename Name, typename Invoker, typename Closure, typename Function>
void kernel_entry(const Closure &closure, const dpcxx::abi::LaunchInfo &launch) {
  if constexpr (has_properties<Function>)
    detail::declare_properties(
        static_cast<decltype(detail::properties_of(std::declval<Function>())) *>(nullptr));
  Invoker::invoke(closure, launch);
}
#endif

/// Each instantiation is one kernel. `Function` is the user's function object, whose call operator
/// carries the kernel's attributes; `Closure` is what is copied to the device, often the same type.
template <typename Name, typename Invoker, typename Closure, typename Function = Closure>
DPCXX_HIDDEN dpcxx::abi::KernelHandle &kernel_handle() {
#ifdef __SYCL_DEVICE_ONLY__
  (void)&kernel_entry<Name, Invoker, Closure, Function>;
#endif
  static dpcxx::abi::KernelHandle handle = {nullptr, &__dso_handle, nullptr};
  return handle;
}

/// For `get_kernel_id`: the compiler sets `symbol` to the `Kernel::name` of kernels called `Name`.
template <typename Name> DPCXX_HIDDEN dpcxx::abi::KernelHandle &kernel_name_handle() {
  static dpcxx::abi::KernelHandle handle = {nullptr, &__dso_handle, nullptr};
  return handle;
}

} // namespace sycl::detail
