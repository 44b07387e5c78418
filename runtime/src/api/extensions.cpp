// The queries of the oneAPI extensions that are no information descriptors.
#include "runtime/src/commands/launch_options.hpp"
#include "runtime/src/errors.hpp"
#include "runtime/src/programs/bundle_state.hpp"

#include <sycl/ext/oneapi/experimental/current_device.hpp>
#include <sycl/ext/oneapi/experimental/forward_progress.hpp>
#include <sycl/ext/oneapi/get_kernel_info.hpp>

using namespace dpcxx::runtime;

namespace sycl {

detail::syclex::forward_progress_guarantee detail::best_progress(const device &self,
                                                                 syclex::execution_scope threads) {
  return bestProgress(state_of(self).properties, threads);
}

size_t detail::concurrent_groups(const kernel &self, const device &target, size_t groupSize,
                                 size_t localMemorySize) {
  if (groupSize == 0)
    fail(errc::invalid, "a work-group cannot be empty");
  DeviceState &device = state_of(target);
  const PreparedKernelPtr prepared = prepareKernel(state_of(self), device);
  const Kernel::Limits &limits = prepared->kernel.limits();
  if (groupSize > limits.maxWorkGroupSize || localMemorySize > device.properties.localMemorySize ||
      limits.staticLocalMemorySize + localMemorySize > device.properties.localMemorySize)
    return 0;
  return device.native.concurrentGroups(prepared->kernel, groupSize, localMemorySize);
}

namespace ext::oneapi::experimental::this_thread {

/// Devices are never destroyed.
static thread_local DeviceState *current = nullptr;

sycl::device get_current_device() { return current ? toSycl(*current) : sycl::device(); }
void set_current_device(const sycl::device &chosen) { current = &state_of(chosen); }

} // namespace ext::oneapi::experimental::this_thread
} // namespace sycl
