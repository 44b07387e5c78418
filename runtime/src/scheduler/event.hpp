// The progress of one command. scheduler.hpp explains how the parts in this folder fit.
#pragma once

#include "runtime/src/platform/platform_model.hpp"

#include <atomic>
#include <cstdint>
#include <exception>
#include <memory>

#include <vector>

namespace dpcxx::runtime {

class Event;
class Timeline;
class QueueState;
struct HostHold;
struct RecordedCommand;
struct Submission;

using EventPtr = std::shared_ptr<Event>;

/// Commands on a device have markers, and those on the host have times.
struct Profile {
  uint64_t submitted = 0, started = 0, ended = 0;
  std::shared_ptr<Marker> start, end;
  /// A profiling tag has only its end, which stands for all its times.
  bool isTag = false;
};

class Event {
public:
  /// From `Issued` on, the event is resolved: it needs no more help from the host to complete.
  enum class State { Blocked, RunningOnHost, Issued, Complete };

  Event(State state, Timeline *timeline) : state(state), timeline(timeline) {}

  bool isResolved() const { return state >= State::Issued; }
  /// Without asking the device.
  bool isKnownComplete() const;
  bool isComplete();
  void wait();
  /// The user's commands that it waits for, directly or behind the runtime's own. Those that are
  /// complete may be left out.
  std::vector<EventPtr> visibleDependencies();

  std::atomic<State> state;
  /// Null for a command that runs on the host.
  Timeline *const timeline;
  /// Null for the runtime's own commands.
  DeviceState *device = nullptr;
  std::weak_ptr<QueueState> queue;
  std::shared_ptr<Profile> profile;
  /// Null unless this is the end of a host accessor.
  std::shared_ptr<HostHold> hold;
  /// What the back end keeps for an event that was made from native ones.
  std::shared_ptr<void> nativeEvents;
  /// Null unless the command went into a command graph instead of running.
  std::shared_ptr<RecordedCommand> recorded;
  /// A later command has been given its timeline, to run behind it. Needs the graph's lock.
  bool isContinued = false;

  // These change only until the event is resolved, under the graph's lock.
  std::vector<std::shared_ptr<Submission>> waiters;
  std::vector<EventPtr> dependencies;
  /// The queues that hold errors of this command or of those that it depends on.
  std::vector<std::weak_ptr<QueueState>> failedQueues;
  /// The error of a command that has no queue to report to. Whoever waits for it gets it.
  std::exception_ptr failure;

private:
  friend class Timeline;
  /// Its number in the timeline; the largest if it failed before it got there. Reusing the event
  /// changes it, and the use count does not order that after the reads of an earlier holder.
  std::atomic<uint64_t> position = UINT64_MAX;
  // Guarded by the timeline.
  std::shared_ptr<Marker> marker;
  /// What is left of `dependencies` while the command is in the stream.
  std::vector<EventPtr> waitList;
  bool isReusable = false;
  /// A `weak_object` refers to it, which the use count does not show.
  bool isWeaklyHeld = false;
};

} // namespace dpcxx::runtime
