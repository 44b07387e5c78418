#include "runtime/src/commands/launch_shape.hpp"

#include "runtime/src/errors.hpp"

#include <algorithm>
#include <climits>
#include <string>

namespace dpcxx::runtime {

using sycl::detail::launch_kind;
using sycl::detail::launch_shape;

/// In SYCL's order of dimensions.
template <typename T> static std::string toText(const T (&axes)[3], int dimensions) {
  std::string text = "{";
  for (int axis = dimensions - 1; axis >= 0; --axis)
    text += std::to_string(axes[axis]) + (axis == 0 ? "}" : ", ");
  return text;
}

void chooseLocalSize(launch_shape &shape, const abi::Kernel &kernel, size_t otherwise) {
  const bool isRequired = kernel.requiredWorkGroupSize[0] != 0;
  for (int axis = 0; axis < 3; ++axis)
    shape.local[axis] = isRequired ? kernel.requiredWorkGroupSize[axis] : axis == 0 ? otherwise : 1;
}

/// A kernel that runs something for each physical work-item expects one, though nothing says so.
/// On a CPU one is also the fastest: its loops over logical ranges need no barriers.
void chooseHierarchicalSize(launch_shape &shape, const PreparedKernel &prepared,
                            const DeviceProperties &device) {
  constexpr size_t Shapes[3][3] = {{128, 1, 1}, {16, 8, 1}, {8, 4, 4}};
  const auto &parallel = Shapes[shape.dimensions - 1];
  chooseLocalSize(shape, prepared.description, 1);
  if ((prepared.description.flags & abi::HasOnlyLogicalRanges) != 0 &&
      prepared.description.requiredWorkGroupSize[0] == 0 &&
      device.type != DeviceProperties::Type::Cpu &&
      product(parallel) <= prepared.kernel.limits().maxWorkGroupSize)
    std::ranges::copy(parallel, shape.local);
}

void checkWorkGroups(const launch_shape &shape, const PreparedKernel &prepared,
                     const DeviceProperties &device) {
  const abi::Kernel &kernel = prepared.description;
  const auto refuse = [&](const std::string &reason) {
    fail(sycl::errc::nd_range, "the work-group size " + toText(shape.local, shape.dimensions) +
                                   " of the kernel '" + kernel.displayName + "' " + reason);
  };
  for (int axis = 0; axis < 3; ++axis) {
    if (shape.local[axis] == 0 || shape.global[axis] % shape.local[axis] != 0)
      refuse("does not divide the global size " + toText(shape.global, shape.dimensions) +
             "; round that up to a multiple");
    if (kernel.requiredWorkGroupSize[0] && shape.local[axis] != kernel.requiredWorkGroupSize[axis])
      refuse("is not the size that it requires, " +
             toText(kernel.requiredWorkGroupSize, int(kernel.requiredWorkGroupDimensions)));
    if (shape.local[axis] > device.maxWorkItemSizes[axis])
      refuse("exceeds the device's limit for a dimension, " +
             std::to_string(device.maxWorkItemSizes[axis]) +
             "; keep to info::device::max_work_item_sizes");
  }
  const Kernel::Limits &limits = prepared.kernel.limits();
  if (const size_t limit = std::max(limits.maxWorkGroupSize, limits.maxSlowWorkGroupSize);
      product(shape.local) > limit)
    refuse("exceeds its limit on this device, " + std::to_string(limit) +
           " work-items; keep to info::kernel_device_specific::work_group_size");
}

void checkIdsFitInInt(const launch_shape &shape, const PreparedKernel &prepared) {
  // The ids of the work-items that fill the last groups of a plain range must fit too.
  const bool mayOvershoot =
      shape.kind == launch_kind::range &&
      (shape.dimensions > 1 || prepared.description.requiredWorkGroupSize[0] != 0);
  const size_t limit = INT_MAX - (mayOvershoot ? prepared.kernel.limits().maxWorkGroupSize : 0);
  for (int axis = 0; axis < 3; ++axis)
    if (shape.global[axis] > limit || shape.offset[axis] > INT_MAX - shape.global[axis])
      fail(sycl::errc::nd_range,
           "the range " + toText(shape.global, shape.dimensions) + " at the offset " +
               toText(shape.offset, shape.dimensions) + " is too large for the kernel '" +
               prepared.description.displayName +
               "', whose ids must fit in int: build it with -fno-sycl-id-queries-fit-in-int");
}

} // namespace dpcxx::runtime
