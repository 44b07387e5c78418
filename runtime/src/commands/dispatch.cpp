#include "runtime/src/commands/dispatch.hpp"

#include <algorithm>
#include <mutex>
#include <set>

namespace dpcxx::runtime {
namespace {

/// A run that goes through the scheduler's graph.
struct DeferredRun {
  /// A buffer with a mutex must be current on the host whenever the mutex is free. So its data is
  /// scheduled on the host, and visits the device only while the command holds the mutex.
  struct Staged {
    size_t binding;
    std::byte *host = nullptr;
  };

  DeferredRun(const QueueState &, CommandPtr, Bindings);
  bool needsHost() const {
    // The user's memory that a copy keeps alive can go only once the host has seen the copy end.
    return command->isForHost() || command->keptAlive || !mutexes.empty();
  }
  /// Needs the graph's lock. Returns the transfers, for the caller to start.
  std::vector<SubmissionPtr> place(Submission &, QueueState &, Timeline &);
  void runOnHost(Timeline &);

  const CommandPtr command;
  Bindings bindings;
  bool usesDevice;
  MemorySpace deviceSpace;
  std::set<std::mutex *> mutexes;
  std::vector<Staged> staged;
};

DeferredRun::DeferredRun(const QueueState &queue, CommandPtr given, Bindings unplaced)
    : command(std::move(given)), bindings(std::move(unplaced)) {
  const HostTask *task = std::get_if<HostTask>(&command->action);
  usesDevice = task ? task->wantsDeviceMemory() : !command->isForHost();
  deviceSpace = usesDevice ? memorySpaceOf(queue.device) : nullptr;
  auto &[accessors, requirements] = bindings;
  for (size_t i = 0; i < accessors.size(); ++i) {
    const AccessorState &accessor = *stateOf(accessors[i]);
    requirements[i].space = accessor.target == sycl::target::host_task ? nullptr : deviceSpace;
    if (std::mutex *mutex = mutexOf(accessor.bufferProperties)) {
      mutexes.insert(mutex);
      if (std::exchange(requirements[i].space, nullptr))
        staged.push_back({i});
    }
  }
}

std::vector<SubmissionPtr> DeferredRun::place(Submission &submission, QueueState &queue,
                                              Timeline &uploads) {
  auto &[accessors, requirements] = bindings;
  for (const Staged &each : staged)
    requirements[each.binding].object->addressIn(deviceSpace);
  std::vector<SubmissionPtr> transfers = MemoryObject::schedule(submission, requirements, &uploads);
  for (size_t i = 0; i < accessors.size(); ++i) {
    requirements[i].object->lastQueue = queue.weak_from_this();
    if (usesDevice)
      requirements[i].object->noteUseOn(queue.device);
    // An earlier task may be reading a placeholder's address, which seldom changes.
    AccessorState &accessor = *stateOf(accessors[i]);
    void *const first = requirements[i].address + accessor.region.offset;
    if (command->isOneOf<HostTask, NativeCommand>() && !requirements[i].space &&
        accessor.host_data != first)
      accessor.host_data = first;
  }
  for (Staged &each : staged) {
    Requirement &data = requirements[each.binding];
    each.host = std::exchange(data.address, data.object->addressIn(deviceSpace) + data.begin);
  }
  return transfers;
}

void DeferredRun::runOnHost(Timeline &timeline) {
  std::vector<std::unique_lock<std::mutex>> locks;
  locks.reserve(mutexes.size());
  for (std::mutex *mutex : mutexes)
    locks.emplace_back(*mutex);
  const auto runOnDevice = [&](const std::function<void()> &work, bool isUsersCode = false) {
    timeline.issue(std::make_shared<Event>(Event::State::Issued, &timeline), work, isUsersCode);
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
  if (command->isForHost())
    command->issue(timeline, bindings);
  else
    runOnDevice([&] { command->issue(timeline, bindings); }, command->isOneOf<NativeCommand>());
  moveStaged(false);
}

/// Needs the graph's lock. The user's own native calls go to the first timeline, which is the one
/// that `get_native` gives for the queue.
Timeline &chooseTimeline(QueueState &queue, const DeferredRun &run, const Ordering &ordering) {
  if (queue.isInOrder || run.needsHost() || run.command->isOneOf<NativeCommand>() ||
      ordering.barrier != QueueState::Barrier::None)
    return queue.timelines.first;
  std::vector<EventPtr> predecessors = ordering.dependencies;
  for (const Requirement &each : run.bindings.requirements)
    each.object->suggestPredecessors(each, predecessors);
  return queue.chooseTimeline(std::move(predecessors));
}

EventPtr defer(QueueState &queue, CommandPtr command, Bindings bindings, Ordering &&ordering) {
  const auto run = std::make_shared<DeferredRun>(queue, std::move(command), std::move(bindings));
  if (queue.isProfiled && ordering.isTimed && !ordering.profile)
    ordering.profile = startProfile(queue);

  SubmissionPtr submission;
  std::vector<SubmissionPtr> transfers;
  {
    const std::lock_guard lock(graphMutex());
    Timeline &timeline = chooseTimeline(queue, *run, ordering);
    if (run->needsHost())
      submission =
          std::make_shared<Submission>(nullptr, [run, &timeline] { run->runOnHost(timeline); });
    else
      submission = std::make_shared<Submission>(
          &timeline, [run, &timeline] { run->command->issue(timeline, run->bindings); });
    submission->library = run->command->library;
    submission->isUsersCode = run->command->isOneOf<NativeCommand>();
    submission->event->profile = std::move(ordering.profile);
    transfers = run->place(*submission, queue, timeline);
    for (const EventPtr &dependency : ordering.dependencies)
      submission->dependOn(dependency);
    queue.admit(*submission, ordering.barrier);
    link(submission);
  }
  for (const SubmissionPtr &transfer : transfers)
    start(transfer);
  start(submission);
  return submission->event;
}

/// Null if the run has to go through the scheduler's graph.
Timeline *directTimeline(QueueState &queue, const Command &command, const Ordering &ordering) {
  if (!queue.isOpen() || queue.isProfiled || ordering.profile ||
      !command.bindings.accessors.empty() || command.isForHost() ||
      command.isOneOf<NativeCommand>() || command.keptAlive ||
      (ordering.barrier != QueueState::Barrier::None && !queue.isInOrder))
    return nullptr;
  for (const EventPtr &each : ordering.dependencies)
    if (!each->isResolved() || each->failure || !each->failedQueues.empty())
      return nullptr;
  Timeline &timeline = queue.timelines.choose(ordering.dependencies);
  for (const EventPtr &each : ordering.dependencies)
    if (each->timeline != &timeline && !each->isKnownComplete())
      return nullptr;
  return queue.timelines.isPastBarrier(timeline) ? &timeline : nullptr;
}

EventPtr issueDirectly(QueueState &queue, Timeline &timeline, const Command &command,
                       Ordering &ordering, bool wantsEvent) {
  return timeline.issueDirectly(queue, std::move(ordering.dependencies), wantsEvent,
                                [&] { command.issue(timeline, command.bindings); });
}

} // namespace

std::shared_ptr<Profile> startProfile(QueueState &queue) {
  return std::make_shared<Profile>(Profile{.submitted = queue.device.native.now()});
}

EventPtr dispatch(QueueState &queue, Command &&command, Ordering &&ordering, bool wantsEvent) {
  finishCommandsAtExit();
  if (Timeline *timeline = directTimeline(queue, command, ordering))
    return issueDirectly(queue, *timeline, command, ordering, wantsEvent);
  Bindings bindings = std::exchange(command.bindings, {});
  return defer(queue, std::make_shared<Command>(std::move(command)), std::move(bindings),
               std::move(ordering));
}

EventPtr dispatch(QueueState &queue, const CommandPtr &command, Ordering &&ordering) {
  finishCommandsAtExit();
  if (Timeline *timeline = directTimeline(queue, *command, ordering))
    return issueDirectly(queue, *timeline, *command, ordering, true);
  return defer(queue, command, command->bindings, std::move(ordering));
}

} // namespace dpcxx::runtime
