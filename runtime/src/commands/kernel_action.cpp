#include "runtime/src/commands/kernel_action.hpp"

#include "runtime/src/arithmetic.hpp"
#include "runtime/src/commands/launch_options.hpp"
#include "runtime/src/commands/launch_shape.hpp"
#include "runtime/src/errors.hpp"

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <string>

namespace dpcxx::runtime {
namespace {

using sycl::detail::launch_kind;
using sycl::detail::launch_shape;
using sycl::detail::local_memory_unit;
using sycl::detail::reduction_fan_in;
using sycl::detail::reduction_plan;

void launchInRow(launch_shape &shape, size_t groups) {
  shape.kind = launch_kind::nd_range;
  std::ranges::copy(shape.local, shape.global);
  shape.global[0] *= groups;
}

} // namespace

KernelAction::KernelAction(const sycl::detail::kernel_closure &kernel, const launch_shape &shape)
    : handle(*kernel.handle), shape(shape), closure(kernel.object, kernel.size) {
  if (kernel.read_options) {
    kernel.read_options(kernel.object, options);
    localMemorySize = options.scratch_size;
  }
}

/// Returns the offset in units.
size_t KernelAction::reserveLocalMemory(size_t size, size_t alignment) {
  alignment = std::max(alignment, local_memory_unit);
  const size_t offset = roundUp(localMemorySize, alignment);
  localMemorySize = offset + size;
  return offset / local_memory_unit;
}

void KernelAction::addLocalAccessor(size_t offset, const AccessorState &accessor) {
  if (shape.kind == launch_kind::single_task || shape.kind == launch_kind::range)
    fail(sycl::errc::kernel_argument,
         "a local accessor needs work-groups: launch the kernel over an nd_range");
  // Copies of one accessor share its memory.
  auto known = std::ranges::find(localAccessors, &accessor, &LocalAccessor::state);
  if (known == localAccessors.end())
    known = localAccessors.insert(
        known,
        {&accessor, uint32_t(reserveLocalMemory(accessor.region.size(), accessor.alignment))});
  closure.write(offset, known->units);
}

/// Turns the launch into an nd-range, and tells the kernel how its work is divided. The groups'
/// totals form a tree, in which the last to arrive at a node combines its children. The tree is in
/// scratch memory, which no other command uses meanwhile.
void KernelAction::planReduction(const DeviceProperties &device) {
  reduction_plan plan = {};
  std::ranges::copy(shape.global, plan.range);
  plan.count = product(shape.global);
  const bool leavesAreWorkItems =
      shape.kind == launch_kind::range && prepared->description.hostEntry;
  const Kernel::Limits &limits = prepared->kernel.limits();

  if (shape.kind == launch_kind::nd_range) {
    if (plan.count == 0) {
      chooseLocalSize(shape, prepared->description, 1);
      launchInRow(shape, 1);
    }
    checkWorkGroups(shape, *prepared, device);
    plan.leaf_count = product(shape.global) / product(shape.local);
  } else if (leavesAreWorkItems) {
    constexpr size_t GroupsPerUnit = 8;
    chooseLocalSize(shape, prepared->description, 1);
    const size_t groups = std::clamp<size_t>(divideUp(plan.count, product(shape.local)), 1,
                                             device.computeUnits * GroupsPerUnit);
    launchInRow(shape, groups);
    plan.leaf_count = product(shape.global);
    plan.stride = plan.span = divideUp(plan.count, plan.leaf_count);
  } else {
    const bool isCpu = device.type == DeviceProperties::Type::Cpu;
    size_t size = std::min<size_t>(isCpu ? 16 : 512, limits.maxWorkGroupSize);
    while (size > 1 &&
           (size + reduction_fan_in) * reduction->slot_size > device.localMemorySize / 2)
      size /= 2;
    chooseLocalSize(shape, prepared->description, size);
    size = product(shape.local);

    // Enough groups to fill the device, while each work-item still has more to do than to merge.
    constexpr size_t GroupsPerUnit = 4, BytesPerStep = 32, IdsInCache = 4096;
    const size_t worthwhile = plan.count / size / divideUp(reduction->totals_size, BytesPerStep);
    plan.leaf_count = std::clamp<size_t>(worthwhile, 1, device.computeUnits * GroupsPerUnit);
    if (isCpu) {
      // Work-items may run one after another, so a group's ids are neighbours and stay in cache.
      plan.leaf_count = std::max(plan.leaf_count, std::min(worthwhile, plan.count / IdsInCache));
      plan.stride = plan.span = roundUp(divideUp(plan.count, plan.leaf_count), size);
      plan.step = size;
    } else {
      plan.stride = size;
      plan.span = plan.count;
      plan.step = size * plan.leaf_count;
    }
    launchInRow(shape, plan.leaf_count);
  }

  if (!leavesAreWorkItems)
    plan.local_units = uint32_t(reserveLocalMemory(
        (reduction_fan_in + product(shape.local)) * reduction->slot_size, reduction->alignment));
  reductionLeaves = plan.leaf_count;
  closure.write(0, plan);
}

void KernelAction::prepare(ContextState &context, DeviceState &device,
                           const SpecializationValues *values) {
  prepared = prepareKernel(handle, device, values);
  preparedFor = &device;
  if (prepared->description.flags & abi::UsesDeviceGlobals)
    deviceGlobals = deviceGlobalTable(*prepared->image, context, device);
  accessorMemorySize = localMemorySize;
  fit(device.properties);
}

void KernelAction::reshape(const launch_shape &wanted, const DeviceProperties &device) {
  if (!localAccessors.empty() && wanted.kind == launch_kind::range)
    fail(sycl::errc::invalid, "a kernel with a local accessor needs an nd_range");
  shape = wanted;
  localMemorySize = accessorMemorySize;
  fit(device);
}

/// Turns the shape that was asked for into the one that runs.
void KernelAction::fit(const DeviceProperties &device) {
  if (shape.kind == launch_kind::work_groups) {
    shape.kind = launch_kind::nd_range;
    chooseHierarchicalSize(shape, *prepared, device);
    for (int axis = 0; axis < 3; ++axis)
      shape.global[axis] *= shape.local[axis];
  }
  if (shape.local[0] == sycl::detail::automatic_size)
    chooseAutomaticSize(shape, options, *prepared, device);
  if (reduction)
    planReduction(device);
  if (shape.kind == launch_kind::nd_range && !isEmpty(shape))
    checkWorkGroups(shape, *prepared, device);
  if ((prepared->description.flags & abi::IdsFitInInt) != 0 && !isEmpty(shape))
    checkIdsFitInInt(shape, *prepared);
  if (const size_t needed = prepared->kernel.limits().staticLocalMemorySize + localMemorySize;
      needed > device.localMemorySize)
    fail(sycl::errc::memory_allocation,
         std::string("the kernel '") + prepared->description.displayName + "' needs " +
             std::to_string(needed) + " bytes of local memory, and the device has " +
             std::to_string(device.localMemorySize));
  if (!isEmpty(shape))
    checkOptions(shape, options, *prepared, *preparedFor, localMemorySize);
}

void KernelAction::issue(IssueTarget &target, const Bindings &bindings) const {
  if (isEmpty(shape))
    return;
  if (patches.empty() && reductionLeaves <= 1)
    return launch(target, closure.bytes());
  Closure placed = closure;
  for (const Patch &patch : patches)
    placed.write(patch.offset,
                 bindings.address(patch.binding) + bindings.region(patch.binding).offset);
  if (reductionLeaves > 1) {
    // Each level of the tree rounds up by less than one node, and there are at most this many.
    constexpr size_t MaxLevels = 13;
    const size_t innerNodes = reductionLeaves / (reduction_fan_in - 1) + MaxLevels;
    placed.write(offsetof(reduction_plan, nodes),
                 target.scratch((reductionLeaves + innerNodes) * reduction->totals_size));
    placed.write(offsetof(reduction_plan, arrivals), target.counters(innerNodes));
  }
  launch(target, placed.bytes());
}

void KernelAction::launch(IssueTarget &target, std::span<const std::byte> placed) const {
  Launch launch = {
      prepared->kernel, placed, {}, {}, localMemorySize, reduction ? reduction->variables_size : 0};
  launch.isCooperative = options.is_cooperative;
  launch.info.specializationConstants = prepared->constants.empty()
                                            ? prepared->defaultConstants
                                            : target.constants(prepared->constants);
  launch.info.deviceGlobals = deviceGlobals;
  for (int axis = 0; axis < 3; ++axis) {
    launch.info.range[axis] = shape.global[axis];
    launch.info.offset[axis] = shape.offset[axis];
    launch.localSize[axis] = shape.kind == launch_kind::nd_range ? shape.local[axis] : 0;
  }
  target.noteLaunchFrom(library());
  target.sink->launch(launch);
}

} // namespace dpcxx::runtime
