#include "runtime/src/commands/command_group.hpp"

#include "runtime/src/programs/bundle_state.hpp"
#include "runtime/src/scheduler/timeline.hpp"

#include <sycl/device.hpp>

#include <algorithm>
#include <climits>
#include <mutex>
#include <set>

namespace dpcxx::runtime {
namespace {

bool isForHost(const Action &action) {
  return std::holds_alternative<HostTask>(action) ||
         std::holds_alternative<UpdateHostAction>(action) ||
         std::holds_alternative<PrintAction>(action);
}

/// A command group's action, once it has to outlive the submission.
struct DeferredAction {
  /// A buffer with a mutex must be current on the host whenever the mutex is free. So its data is
  /// scheduled on the host, and visits the device only while the command holds the mutex.
  struct Staged {
    size_t binding;
    std::byte *host = nullptr;
  };

  Action action;
  Bindings bindings;
  std::shared_ptr<const void> keptAlive;
  std::set<std::mutex *> mutexes = {};
  std::vector<Staged> staged = {};

  void issue(Timeline &timeline) {
    std::visit([&](auto &each) { each.issue(timeline, bindings); }, action);
  }
  void runOnHost(Timeline &);
};

void DeferredAction::runOnHost(Timeline &timeline) {
  std::vector<std::unique_lock<std::mutex>> locks;
  locks.reserve(mutexes.size());
  for (std::mutex *mutex : mutexes)
    locks.emplace_back(*mutex);
  const auto runOnDevice = [&](const std::function<void()> &work) {
    timeline.issue(std::make_shared<Event>(Event::State::Issued, &timeline), work);
    timeline.finish();
  };
  const auto moveStaged = [&](bool toDevice) {
    for (const Staged &each : staged) {
      const Requirement &data = bindings.requirements[each.binding];
      if (toDevice)
        runOnDevice([&] { timeline.stream->copy(data.address, each.host, data.end - data.begin); });
      else if (data.writes)
        runOnDevice([&] { timeline.stream->copy(each.host, data.address, data.end - data.begin); });
    }
  };

  moveStaged(true);
  if (isForHost(action))
    issue(timeline);
  else
    runOnDevice([&] { issue(timeline); });
  moveStaged(false);
}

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

KernelAction &CommandGroup::setKernel(const sycl::detail::kernel_closure &kernel,
                                      const sycl::detail::launch_shape &shape) {
  KernelAction &launch = setAction<KernelAction>(kernel, shape);
  if (kernel.find_accessors)
    captured = findAccessors(kernel);
  return launch;
}

size_t CommandGroup::bind(const sycl::detail::accessor_handle &accessor) {
  if (const auto index = bindings.find(accessor))
    return *index;
  const AccessorState *state = stateOf(accessor);
  if (!state || !state->requirement.object || state->hostAccess)
    fail(sycl::errc::invalid, "this command needs a device accessor to a buffer");
  checkAlignment(*state, queue);
  bindings.add(accessor, state->requirement);
  return bindings.accessors.size() - 1;
}

void CommandGroup::setUpdateHost(const sycl::detail::accessor_handle &accessor) {
  const size_t binding = bind(accessor);
  setAction<UpdateHostAction>(UpdateHostAction{binding});
  bindings.requirements[binding].needsContents = true;
}

void CommandGroup::prepareKernel(KernelAction &kernel) {
  for (const auto &[offset, accessor] : captured) {
    const AccessorState &state = *stateOf(accessor);
    if (state.target == sycl::target::local)
      kernel.addLocalAccessor(offset, state);
    else if (state.target == sycl::target::host_task || state.hostAccess)
      fail(sycl::errc::kernel_argument, "a kernel captures an accessor that is for host code");
    else if (state.is_placeholder && !bindings.find(accessor))
      fail(sycl::errc::kernel_argument,
           "a kernel captures a placeholder accessor that was not passed to handler::require");
    else if (state.logCapacity == 0)
      kernel.addBufferAccessor(offset, bind(accessor));
  }
  if (bundle)
    requireKernelIn(*bundle, kernel.handle, queue.device);
  const SpecializationValues &values = bundle ? bundle->values : specializationValues;
  kernel.prepare(*queue.context, queue.device, values.empty() ? nullptr : &values);
  library = kernel.library();
}

/// The size of a log follows from the prepared launch. Returns what there will be to print.
Bindings CommandGroup::bindStreams(KernelAction &kernel) {
  Bindings logs;
  for (const auto &[offset, accessor] : captured) {
    const size_t capacity = stateOf(accessor)->logCapacity;
    if (capacity == 0)
      continue;
    if (!bindings.find(accessor)) {
      const StreamLog log = makeStreamLog(capacity, kernel.globalSize(), queue.device.properties);
      bindings.add(accessor, log.forKernel);
      logs.add(accessor, log.forPrinting);
    }
    kernel.addBufferAccessor(offset, bind(accessor));
  }
  return logs;
}

bool CommandGroup::canSkipGraph() const {
  const auto isAheadInTimeline = [&](const EventPtr &event) {
    return event->isResolved() &&
           (event->timeline == &queue.timeline || event->isKnownComplete()) &&
           event->failedQueues.empty() && !event->failure;
  };
  return queue.isOpen() && !queue.isProfiled && bindings.accessors.empty() &&
         barrier == QueueState::Barrier::None && !isForHost(action) &&
         std::ranges::all_of(dependencies, isAheadInTimeline);
}

EventPtr CommandGroup::submitToGraph() {
  const HostTask *task = std::get_if<HostTask>(&action);
  const bool isTask = task != nullptr, isHostWork = isForHost(action);
  const bool usesDevice = task ? task->wantsDeviceMemory() : !isHostWork;
  const MemorySpace deviceSpace = usesDevice ? memorySpaceOf(queue.device) : nullptr;
  const auto deferred = std::make_shared<DeferredAction>(
      DeferredAction{std::move(action), std::move(bindings), keptAlive});
  auto &[accessors, requirements] = deferred->bindings;
  for (size_t i = 0; i < accessors.size(); ++i) {
    const AccessorState &accessor = *stateOf(accessors[i]);
    requirements[i].space = accessor.target == sycl::target::host_task ? nullptr : deviceSpace;
    if (std::mutex *mutex = mutexOf(accessor.bufferProperties)) {
      deferred->mutexes.insert(mutex);
      if (std::exchange(requirements[i].space, nullptr))
        deferred->staged.push_back({i});
    }
  }

  // The user's memory that a copy keeps alive can go only once the host has seen the copy end.
  Timeline &timeline = queue.timeline;
  SubmissionPtr command;
  if (isHostWork || keptAlive || !deferred->mutexes.empty())
    command = std::make_shared<Submission>(
        nullptr, [deferred, &timeline] { deferred->runOnHost(timeline); });
  else
    command = std::make_shared<Submission>(&timeline,
                                           [deferred, &timeline] { deferred->issue(timeline); });
  command->library = library;
  command->event->profile = timedBy;
  if (queue.isProfiled && !timedBy) {
    command->event->profile = std::make_shared<Profile>();
    command->event->profile->submitted = queue.device.native.now();
  }

  std::vector<SubmissionPtr> transfers;
  {
    const std::lock_guard lock(graphMutex());
    for (const DeferredAction::Staged &each : deferred->staged)
      requirements[each.binding].object->addressIn(deviceSpace);
    transfers = MemoryObject::schedule(*command, requirements, &timeline);
    for (size_t i = 0; i < accessors.size(); ++i) {
      requirements[i].object->lastQueue = queue.weak_from_this();
      if (usesDevice)
        requirements[i].object->noteUseOn(queue.device);
      // An earlier task may be reading a placeholder's address, which seldom changes.
      AccessorState &accessor = *stateOf(accessors[i]);
      void *const first = requirements[i].address + accessor.region.offset;
      if (isTask && !requirements[i].space && accessor.host_data != first)
        accessor.host_data = first;
    }
    for (DeferredAction::Staged &each : deferred->staged) {
      Requirement &data = requirements[each.binding];
      each.host = std::exchange(data.address, data.object->addressIn(deviceSpace) + data.begin);
    }
    for (const EventPtr &dependency : dependencies)
      command->dependOn(dependency);
    queue.admit(*command, barrier);
    link(command);
  }
  for (const SubmissionPtr &transfer : transfers)
    start(transfer);
  start(command);
  return command->event;
}

EventPtr CommandGroup::submitWithStreams(KernelAction &kernel) {
  Bindings logs = bindStreams(kernel);
  EventPtr event = submitToGraph();
  // The kernel does not count as complete until its output is printed.
  CommandGroup printing(queue);
  printing.setAction<PrintAction>();
  printing.bindings = std::move(logs);
  printing.timedBy = event->profile;
  printing.dependencies = {std::move(event)};
  return printing.submitToGraph();
}

EventPtr CommandGroup::submit() {
  finishCommandsAtExit();
  if (auto *kernel = std::get_if<KernelAction>(&action)) {
    prepareKernel(*kernel);
    if (std::ranges::any_of(captured, [](const CapturedAccessor &each) {
          return stateOf(each.accessor)->logCapacity != 0;
        }))
      return submitWithStreams(*kernel);
  } else if (auto *foreign = std::get_if<ForeignKernelAction>(&action)) {
    foreign->prepare(queue, std::move(arguments));
  }
  if (!canSkipGraph())
    return submitToGraph();
  return queue.timeline.issueDirectly(queue, std::move(dependencies), [&] {
    std::visit([&](auto &each) { each.issue(queue.timeline, bindings); }, action);
  });
}

} // namespace dpcxx::runtime
