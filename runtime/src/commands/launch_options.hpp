// What a kernel's properties ask of its launch.
#pragma once

#include "runtime/src/platform/platform_model.hpp"
#include "runtime/src/programs/prepared_kernel.hpp"

#include <sycl/detail/kernel_launch.hpp>

namespace dpcxx::runtime {

/// The strongest guarantee for these threads, within any larger scope.
sycl::detail::syclex::forward_progress_guarantee
bestProgress(const DeviceProperties &, sycl::detail::syclex::execution_scope threads);

/// Chooses the work-groups of an nd-range whose local size is `automatic_size`.
void chooseAutomaticSize(sycl::detail::launch_shape &, const sycl::detail::launch_options &,
                         const PreparedKernel &, const DeviceProperties &);

/// Throws unless the device can run the launch as its options ask.
void checkOptions(const sycl::detail::launch_shape &, const sycl::detail::launch_options &,
                  const PreparedKernel &, DeviceState &, size_t localMemorySize);

} // namespace dpcxx::runtime
