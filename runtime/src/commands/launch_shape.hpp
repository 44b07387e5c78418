// Chooses and checks the sizes of a launch.
#pragma once

#include "runtime/src/programs/prepared_kernel.hpp"

#include <sycl/detail/kernel_launch.hpp>

namespace dpcxx::runtime {

template <typename T> size_t product(const T (&axes)[3]) {
  return size_t(axes[0]) * axes[1] * axes[2];
}

inline bool isEmpty(const sycl::detail::launch_shape &shape) {
  return shape.global[0] == 0 || shape.global[1] == 0 || shape.global[2] == 0;
}

/// The size that the kernel requires, or else `otherwise` work-items in a row.
void chooseLocalSize(sycl::detail::launch_shape &, const abi::Kernel &, size_t otherwise);
/// For a `parallel_for_work_group` that names no size.
void chooseHierarchicalSize(sycl::detail::launch_shape &, const PreparedKernel &,
                            const DeviceProperties &);

/// Throws `errc::nd_range` unless the kernel can run in the work-groups of an nd-range.
void checkWorkGroups(const sycl::detail::launch_shape &, const PreparedKernel &,
                     const DeviceProperties &);
/// Throws `errc::nd_range` if a work-item would have an id above `INT_MAX`.
void checkIdsFitInInt(const sycl::detail::launch_shape &, const PreparedKernel &);

} // namespace dpcxx::runtime
