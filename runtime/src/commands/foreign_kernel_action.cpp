#include "runtime/src/commands/foreign_kernel_action.hpp"

#include "runtime/src/commands/kernel_action.hpp"
#include "runtime/src/errors.hpp"
#include "runtime/src/programs/bundle_state.hpp"
#include "runtime/src/scheduler/queue_state.hpp"
#include "runtime/src/scheduler/timeline.hpp"

#include <string>

namespace dpcxx::runtime {

void ForeignKernelAction::prepare(const QueueState &queue, Arguments given) {
  const PreparedKernel &prepared = kernel->foreign->on(queue.device);
  arguments = std::move(given);
  for (const auto &[index, argument] : arguments)
    if (std::cmp_greater_equal(index, kernel->foreign->argumentCount()) || index < 0)
      fail(sycl::errc::kernel_argument, std::string("the kernel '") +
                                            prepared.description.displayName +
                                            "' has no argument " + std::to_string(index));
  if (shape.kind == sycl::detail::launch_kind::nd_range && !isEmpty(shape))
    checkWorkGroups(shape, prepared, queue.device.properties);
}

void ForeignKernelAction::issue(Timeline &timeline, const Bindings &bindings) {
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
