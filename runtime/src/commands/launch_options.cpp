#include "runtime/src/commands/launch_options.hpp"

#include "runtime/src/errors.hpp"

#include <algorithm>
#include <string>

namespace dpcxx::runtime {

using sycl::detail::launch_kind;
using sycl::detail::launch_options;
using sycl::detail::launch_shape;
using sycl::detail::syclex::execution_scope;
using sycl::detail::syclex::forward_progress_guarantee;

forward_progress_guarantee bestProgress(const DeviceProperties &device, execution_scope threads) {
  // A cooperative launch has only as many work-groups as run at once, which is at least one.
  const bool isConcurrent =
      threads == execution_scope::work_group ||
      (threads == execution_scope::sub_group && device.subGroupsProgressIndependently);
  return isConcurrent ? forward_progress_guarantee::concurrent
                      : forward_progress_guarantee::weakly_parallel;
}

void chooseAutomaticSize(launch_shape &shape, const launch_options &options,
                         const PreparedKernel &prepared, const DeviceProperties &device) {
  if (const uint32_t *required = prepared.description.requiredWorkGroupSize; required[0] != 0) {
    std::copy_n(required, 3, shape.local);
    return;
  }
  constexpr size_t Preferred = 256;
  size_t room =
      std::min({Preferred, prepared.kernel.limits().maxWorkGroupSize, options.max_local_linear});
  for (int axis = 0; axis < 3; ++axis) {
    size_t &size = shape.local[axis];
    size = std::max<size_t>(
        std::min({room, device.maxWorkItemSizes[axis], options.max_local[axis]}), 1);
    while (shape.global[axis] % size != 0)
      --size;
    room /= size;
  }
}

void checkOptions(const launch_shape &shape, const launch_options &options,
                  const PreparedKernel &prepared, DeviceState &device, size_t localMemorySize) {
  const auto refuse = [&](sycl::errc code, const std::string &reason) {
    fail(code, std::string("the kernel '") + prepared.description.displayName + "' " + reason);
  };
  for (int threads = 0; threads < 3; ++threads)
    if (options.progress[threads] < bestProgress(device.properties, execution_scope(threads)))
      refuse(sycl::errc::feature_not_supported,
             "asks for a forward-progress guarantee that the device does not give");
  if (shape.kind != launch_kind::nd_range) {
    if (options.scratch_size != 0 || (options.is_cooperative && shape.kind == launch_kind::range))
      refuse(sycl::errc::nd_range, "has a property of work-groups: launch it over an nd_range");
    return;
  }
  size_t size = 1, groups = 1;
  bool fits = true;
  for (int axis = 0; axis < 3; ++axis) {
    size *= shape.local[axis];
    groups *= shape.global[axis] / shape.local[axis];
    fits &= shape.local[axis] <= options.max_local[axis];
  }
  if (!fits || size > options.max_local_linear)
    refuse(sycl::errc::nd_range, "is launched in larger work-groups than its properties allow");
  if (!options.is_cooperative)
    return;
  if (const size_t limit = device.native.concurrentGroups(prepared.kernel, size, localMemorySize);
      groups > limit)
    refuse(sycl::errc::nd_range, "needs its " + std::to_string(groups) +
                                     " work-groups to run at once, and the device runs " +
                                     std::to_string(limit));
}

} // namespace dpcxx::runtime
