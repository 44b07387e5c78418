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

/// A command group's action, once it has to outlive the submission.
struct DeferredAction {
  /// A buffer with a mutex must be current on the host whenever the mutex is free. So its data is
  /// scheduled on the host, and visits the device only while the command holds the mutex.
  struct Visit {
    size_t binding;
    std::byte *host = nullptr;
  };

  Action action;
  Bindings bindings;
  std::shared_ptr<const void> keptAlive;
  std::set<std::mutex *> mutexes = {};
  std::vector<Visit> visits = {};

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
  const auto moveVisitors = [&](bool toDevice) {
    for (const Visit &visit : visits) {
      const Requirement &data = bindings.requirements[visit.binding];
      if (toDevice)
        runOnDevice(
            [&] { timeline.stream->copy(data.address, visit.host, data.end - data.begin); });
      else if (data.writes)
        runOnDevice(
            [&] { timeline.stream->copy(visit.host, data.address, data.end - data.begin); });
    }
  };

  moveVisitors(true);
  if (std::holds_alternative<HostTask>(action))
    issue(timeline);
  else
    runOnDevice([&] { issue(timeline); });
  moveVisitors(false);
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
  if (!state || state->target == sycl::target::local || state->hostAccess)
    fail(sycl::errc::invalid, "this command needs a device accessor to a buffer");
  checkAlignment(*state, queue);
  bindings.accessors.push_back(accessor);
  bindings.requirements.push_back(state->requirement);
  return bindings.accessors.size() - 1;
}

void CommandGroup::setUpdateHost(const sycl::detail::accessor_handle &accessor) {
  setAction<NoAction>();
  bindings.requirements[bind(accessor)].needsContents = true;
  updatesHost = true;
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
    else
      kernel.addBufferAccessor(offset, bind(accessor));
  }
  if (bundle)
    requireKernelIn(*bundle, kernel.handle, queue.device);
  const SpecializationValues &values =
      bundle ? specializationValuesOf(*bundle) : specializationValues;
  kernel.prepare(queue.device, values.empty() ? nullptr : &values);
}

bool CommandGroup::canSkipGraph() const {
  const auto isAheadInTimeline = [&](const EventPtr &event) {
    return event->isResolved() &&
           (event->timeline == &queue.timeline || event->isKnownComplete()) &&
           event->failedQueues.empty();
  };
  return queue.isOpen() && !queue.isProfiled && bindings.accessors.empty() &&
         barrier == QueueState::Barrier::None && !std::holds_alternative<HostTask>(action) &&
         std::ranges::all_of(dependencies, isAheadInTimeline);
}

EventPtr CommandGroup::submitToGraph() {
  const HostTask *task = std::get_if<HostTask>(&action);
  const bool isTask = task != nullptr;
  const bool usesDevice = task ? task->wantsDeviceMemory() : !updatesHost;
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
        deferred->visits.push_back({i});
    }
  }

  // The user's memory that a copy keeps alive can go only once the host has seen the copy end.
  Timeline &timeline = queue.timeline;
  SubmissionPtr command;
  if (isTask || keptAlive || !deferred->mutexes.empty())
    command = std::make_shared<Submission>(
        nullptr, [deferred, &timeline] { deferred->runOnHost(timeline); });
  else
    command = std::make_shared<Submission>(&timeline,
                                           [deferred, &timeline] { deferred->issue(timeline); });
  command->event->profile = timedBy;
  if (queue.isProfiled && !timedBy) {
    command->event->profile = std::make_shared<Profile>();
    command->event->profile->submitted = queue.device.native.now();
  }

  std::vector<SubmissionPtr> transfers;
  {
    const std::lock_guard lock(graphMutex());
    for (const DeferredAction::Visit &visit : deferred->visits)
      requirements[visit.binding].object->addressIn(deviceSpace);
    transfers = MemoryObject::schedule(*command, requirements, &timeline);
    for (size_t i = 0; i < accessors.size(); ++i) {
      requirements[i].object->lastQueue = queue.weak_from_this();
      if (usesDevice)
        requirements[i].object->lastDevice = &queue.device;
      // An earlier task may be reading a placeholder's address, which seldom changes.
      AccessorState &accessor = *stateOf(accessors[i]);
      void *const first = requirements[i].address + accessor.region.offset;
      if (isTask && !requirements[i].space && accessor.host_data != first)
        accessor.host_data = first;
    }
    for (DeferredAction::Visit &visit : deferred->visits) {
      Requirement &data = requirements[visit.binding];
      visit.host = std::exchange(data.address, data.object->addressIn(deviceSpace) + data.begin);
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

EventPtr CommandGroup::submit() {
  if (auto *kernel = std::get_if<KernelAction>(&action))
    prepareKernel(*kernel);
  else if (auto *foreign = std::get_if<ForeignKernelAction>(&action))
    foreign->prepare(queue, std::move(arguments));
  if (canSkipGraph()) {
    dependencies.clear();
    return queue.timeline.issueDirectly(queue, [&] {
      std::visit([&](auto &each) { each.issue(queue.timeline, bindings); }, action);
    });
  }

  EventPtr event = submitToGraph();
  for (const auto &epilogue : epilogues) {
    CommandGroup next(queue);
    next.dependencies = {event};
    next.timedBy = event->profile;
    epilogue(next.handler);
    event = next.submit();
  }
  return event;
}

} // namespace dpcxx::runtime
