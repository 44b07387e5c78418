// The progress of one command. docs/scheduler.md explains how the parts in this folder fit.
#pragma once

#include "runtime/src/platform/platform_model.hpp"

#include <atomic>
#include <cstdint>
#include <exception>
#include <memory>
#include <thread>
#include <vector>

namespace dpcxx::runtime {

class Event;
class Timeline;
class QueueState;
struct Submission;

using EventPtr = std::shared_ptr<Event>;

/// Commands on a device have markers, and those on the host have times.
struct Profile {
  uint64_t submitted = 0, started = 0, ended = 0;
  std::shared_ptr<Marker> start, end;
};

class Event {
public:
  /// From `Issued` on, the event is resolved: it needs no more help from the host to complete.
  enum class State { Blocked, RunningOnHost, Issued, Complete };

  Event(State state, Timeline *timeline) : state(state), timeline(timeline) {}

  bool isResolved() const { return state >= State::Issued; }
  /// Without asking the device.
  bool isKnownComplete() const { return state == State::Complete; }
  bool isComplete();
  void wait();

  std::atomic<State> state;
  /// Null for a command that runs on the host.
  Timeline *const timeline;
  /// Null for the runtime's own commands.
  DeviceState *device = nullptr;
  std::weak_ptr<QueueState> queue;
  std::shared_ptr<Profile> profile;
  /// For a host accessor, the thread that made it.
  std::thread::id holder;
  /// What the back end keeps for an event that was made from native ones.
  std::shared_ptr<void> nativeEvents;

  // These change only until the event is resolved, under the graph's lock.
  std::vector<std::shared_ptr<Submission>> waiters;
  std::vector<EventPtr> dependencies;
  /// The queues that hold errors of this command or of those that it depends on.
  std::vector<std::weak_ptr<QueueState>> failedQueues;
  /// The error of a command that has no queue to report to. Whoever waits for it gets it.
  std::exception_ptr failure;

private:
  friend class Timeline;
  // Guarded by the timeline. Only its last event may lack a marker.
  std::shared_ptr<Marker> marker;
  bool isReusable = false;
};

} // namespace dpcxx::runtime
