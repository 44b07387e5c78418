#include "runtime/src/commands/foreign_kernel_action.hpp"

#include "runtime/src/commands/launch_shape.hpp"
#include "runtime/src/errors.hpp"
#include "runtime/src/programs/bundle_state.hpp"
#include "runtime/src/scheduler/timeline.hpp"

#include <string>

namespace dpcxx::runtime {

using Kind = KernelArgument::Kind;

KernelArgument argumentFor(const AccessorState *accessor) {
  if (!accessor || accessor->target == sycl::target::host_task || accessor->hostAccess)
    fail(sycl::errc::kernel_argument,
         "a kernel argument must be a local or device accessor with memory");
  if (accessor->target == sycl::target::local)
    return {.kind = Kind::Local, .localSize = accessor->region.size()};
  return {.kind = Kind::Memory};
}

KernelArgument argumentFor(const void *value, size_t size, bool isPointer) {
  return {.kind = isPointer ? Kind::Pointer : Kind::Value,
          .bytes = {static_cast<const char *>(value), size}};
}

void ForeignKernelAction::prepare(const DeviceState &device, Arguments given) {
  const PreparedKernel &prepared = kernel->foreign->on(device);
  arguments = std::move(given);
  for (const auto &[index, argument] : arguments)
    if (std::cmp_greater_equal(index, kernel->foreign->argumentCount()) || index < 0)
      fail(sycl::errc::kernel_argument, std::string("the kernel '") +
                                            prepared.description.displayName +
                                            "' has no argument " + std::to_string(index));
  if (shape.kind == sycl::detail::launch_kind::nd_range && !isEmpty(shape))
    checkWorkGroups(shape, prepared, device.properties);
}

void ForeignKernelAction::reshape(const sycl::detail::launch_shape &wanted,
                                  const DeviceState &device) {
  shape = wanted;
  prepare(device, arguments);
}

const char *ForeignKernelAction::nameOn(const DeviceState &device) const {
  return kernel->foreign->on(device).description.displayName;
}

void ForeignKernelAction::issue(Timeline &timeline, const Bindings &bindings) const {
  if (isEmpty(shape))
    return;
  // A driver may leave two memory objects over the same memory undefined, so accessors share one.
  std::map<std::pair<std::byte *, size_t>, std::shared_ptr<void>> objects;
  std::map<int, KernelArgument> values;
  for (const auto &[index, argument] : arguments) {
    KernelArgument &value = values[index] = argument.value;
    if (!argument.binding)
      continue;
    const Requirement &buffer = bindings.requirements[*argument.binding];
    const size_t size = buffer.end - buffer.begin;
    std::shared_ptr<void> &object = objects[{buffer.address, size}];
    if (!object)
      object = timeline.device->native.nativeMemory(buffer.address, size);
    value.memory = object;
  }
  kernel->foreign->launch(*timeline.device, *timeline.stream, shape, values);
  for (const auto &[index, argument] : arguments)
    if (argument.binding && bindings.requirements[*argument.binding].writes && values[index].memory)
      timeline.stream->collect(values[index].memory.get());
}

} // namespace dpcxx::runtime
