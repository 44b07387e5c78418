#include "runtime/src/commands/command_group.hpp"

#include "runtime/src/programs/bundle_state.hpp"

#include <sycl/device.hpp>

#include <algorithm>
#include <climits>

namespace dpcxx::runtime {
namespace {

void checkAlignment(const AccessorState &accessor, const QueueState &queue) {
  if (accessor.requirement.begin == 0 || accessor.target == sycl::target::host_task)
    return;
  const size_t alignment =
      toSycl(queue.device).get_info<sycl::info::device::mem_base_addr_align>() / CHAR_BIT;
  if (accessor.requirement.begin % alignment != 0)
    fail(sycl::errc::invalid, "on this device a sub-buffer must start at a multiple of " +
                                  std::to_string(alignment) + " bytes");
}

} // namespace

void CommandGroup::refuseSecondAction() {
  fail(sycl::errc::invalid, "a command group can hold only one kernel, copy or host task");
}

CommandGroup::Extras &CommandGroup::extras() {
  if (!rare)
    rare = std::make_unique<Extras>();
  return *rare;
}

KernelAction &CommandGroup::setKernel(const sycl::detail::kernel_closure &kernel,
                                      const sycl::detail::launch_shape &shape) {
  KernelAction &launch = setAction<KernelAction>(NodeType::kernel, kernel, shape);
  if (kernel.find_accessors)
    captured = findAccessors(kernel);
  return launch;
}

size_t CommandGroup::bind(const sycl::detail::accessor_handle &accessor) {
  if (const auto index = command.bindings.find(accessor))
    return *index;
  const AccessorState *state = stateOf(accessor);
  if (!state || !state->requirement.object || state->hostAccess)
    fail(sycl::errc::invalid, "this command needs a device accessor to a buffer");
  checkAlignment(*state, queue);
  command.bindings.add(accessor, state->requirement);
  return command.bindings.accessors.size() - 1;
}

void CommandGroup::setUpdateHost(const sycl::detail::accessor_handle &accessor) {
  const size_t binding = bind(accessor);
  setAction<UpdateHostAction>(NodeType::memcpy, UpdateHostAction{binding});
  command.bindings.requirements[binding].needsContents = true;
}

void CommandGroup::prepareKernel(KernelAction &kernel) {
  for (const auto &[offset, accessor] : captured) {
    const AccessorState &state = *stateOf(accessor);
    if (state.target == sycl::target::local)
      kernel.addLocalAccessor(offset, state);
    else if (state.target == sycl::target::host_task || state.hostAccess)
      fail(sycl::errc::kernel_argument, "a kernel captures an accessor that is for host code");
    else if (state.is_placeholder && !command.bindings.find(accessor))
      fail(sycl::errc::kernel_argument,
           "a kernel captures a placeholder accessor that was not passed to handler::require");
    else if (state.logCapacity == 0)
      kernel.addBufferAccessor(offset, bind(accessor));
  }
  const SpecializationValues *values = rare ? &rare->specializationValues : nullptr;
  if (rare && rare->bundle) {
    requireKernelIn(*rare->bundle, kernel.handle, queue.device);
    values = &rare->bundle->values;
  }
  kernel.prepare(*queue.context, queue.device, values && !values->empty() ? values : nullptr);
  command.library = kernel.library();
}

/// The size of a log follows from the prepared launch. Returns what there will be to print.
Bindings CommandGroup::bindStreams(KernelAction &kernel) {
  Bindings logs;
  for (const auto &[offset, accessor] : captured) {
    const size_t capacity = stateOf(accessor)->logCapacity;
    if (capacity == 0)
      continue;
    if (!command.bindings.find(accessor)) {
      const StreamLog log = makeStreamLog(capacity, kernel.globalSize(), queue.device.properties);
      command.bindings.add(accessor, log.forKernel);
      logs.add(accessor, log.forPrinting);
    }
    kernel.addBufferAccessor(offset, bind(accessor));
  }
  return logs;
}

bool CommandGroup::hasStreams() const {
  return std::ranges::any_of(captured, [](const CapturedAccessor &each) {
    return stateOf(each.accessor)->logCapacity != 0;
  });
}

void CommandGroup::prepare() {
  if (auto *kernel = std::get_if<KernelAction>(&command.action))
    prepareKernel(*kernel);
  else if (auto *foreign = std::get_if<ForeignKernelAction>(&command.action))
    foreign->prepare(queue.device, std::move(extras().arguments));
}

bool CommandGroup::isRecorded() const {
  return isForGraph || queue.recorder() || (rare && rare->recordedDependency);
}

CommandPtr CommandGroup::takeCommand() {
  if (hasStreams())
    fail(sycl::errc::invalid, "a kernel in a command graph cannot use a sycl::stream");
  if (rare && rare->onSubmitted)
    fail(sycl::errc::invalid,
         "a command graph can use only memory that one of its nodes allocates");
  prepare();
  return std::make_shared<Command>(std::move(command));
}

EventPtr CommandGroup::submitWithStreams() {
  Command printing = {PrintAction(), bindStreams(std::get<KernelAction>(command.action))};
  const EventPtr event = dispatch(queue, std::move(command), std::move(ordering));
  // The kernel does not count as complete until its output is printed, which reports its times.
  return dispatch(queue, std::move(printing), {.dependencies = {event}, .profile = event->profile});
}

EventPtr CommandGroup::submitWithExtras() {
  if (!rare->parameters.empty())
    fail(sycl::errc::invalid, "a dynamic parameter is only for command_graph::add");
  if (rare->recordedDependency) {
    const auto graph = rare->recordedDependency->graph.lock();
    if (!graph)
      fail(sycl::errc::invalid, "a command depends on an event of a command graph that is gone");
    return graph->record(*this);
  }
  if (rare->graph)
    return rare->graph->run(*this);
  prepare();
  EventPtr event =
      hasStreams() ? submitWithStreams() : dispatch(queue, std::move(command), std::move(ordering));
  if (rare->onSubmitted)
    rare->onSubmitted(event);
  return event;
}

EventPtr CommandGroup::submit(bool wantsEvent) {
  if (const auto graph = queue.recorder())
    return graph->record(*this);
  if (rare)
    return submitWithExtras();
  prepare();
  if (hasStreams())
    return submitWithStreams();
  return dispatch(queue, std::move(command), std::move(ordering), wantsEvent);
}

} // namespace dpcxx::runtime
