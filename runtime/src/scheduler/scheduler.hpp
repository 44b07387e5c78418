// The graph of the commands that cannot go straight into a stream.
//
// A stream runs its commands in order, and can wait for a marker in another stream that it reaches.
// So a command need not stay on the host until its dependencies are complete, only until they are
// *resolved*: in a stream, or finished on the host. A submission goes through these steps:
//
//   link     Its dependencies are final, and it counts the unresolved ones in `blockers`.
//   start    Its submitter lets go of it.
//   execute  With no blocker left, the thread that removed the last puts it into its stream. If it
//            is a host task, or has to wait for another device, a worker takes it instead.
//   resolve  Its event takes its final error and state, and its waiters lose a blocker.
//   retire   What it holds is destroyed, and it leaves its queue.
//
// Invariants:
// - A submission executes once, and only after all its dependencies are resolved.
// - A submission with no blocker is in some thread's hands until it retires. So if the workers are
//   idle and nobody is submitting, all that is pending waits for a host accessor or a native event.
// - A submitting thread never waits for another command.
// - A failed command is resolved like any other, so that nothing waits for ever.
#pragma once

#include "runtime/src/scheduler/event.hpp"
#include "runtime/src/scheduler/exit.hpp"

#include <cstddef>
#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>

namespace dpcxx::runtime {

using SubmissionPtr = std::shared_ptr<Submission>;

/// One run of a command.
struct Submission {
  /// With a timeline, `work` enqueues in its stream; without, it runs on a worker. It may be empty.
  Submission(Timeline *timeline, std::function<void()> work)
      : event(std::make_shared<Event>(Event::State::Blocked, timeline)), work(std::move(work)) {}

  /// Needs the graph's lock. Takes null for no event.
  void dependOn(const EventPtr &);

  const EventPtr event;
  std::function<void()> work;
  /// Null for the runtime's own commands.
  std::shared_ptr<QueueState> queue;
  uint64_t ticket = 0;
  /// The unresolved dependencies, and one more until `start`.
  size_t blockers = 1;
  /// The `__dso_handle` of the library whose code it runs, or null.
  const void *library = nullptr;
  /// It follows all that is in its queue's timelines.
  bool joinsTimelines = false;
  /// Its work in the timeline is a function of the user's.
  bool isUsersCode = false;
  const bool precedesExit = !isExiting();
  /// The thread that is to call `start`, until it has.
  std::thread::id submitter = std::this_thread::get_id();
  /// In the list of all that are linked and not retired.
  std::optional<std::list<SubmissionPtr>::iterator> entry;
};

/// Guards the edges of the graph, and what buffers and queues remember of their commands.
std::mutex &graphMutex();
/// Blocks until `condition`, which is called with the graph's lock whenever a command moves on.
void waitInGraph(const std::function<bool()> &condition);

/// Needs the graph's lock. Makes the command wait for its dependencies, which are final now.
void link(const SubmissionPtr &);
/// Lets a linked command run once its dependencies allow. Never waits for them. Throws the error
/// of a queue's command that fails at once.
void start(const SubmissionPtr &);

/// Destroys what it is given once the event, which may be null, is complete. Does not wait.
void keepUntil(const EventPtr &, std::shared_ptr<const void>) noexcept;

/// Whether a linked command with code of that library has yet to retire.
bool hasPendingCommandOf(const void *library);
/// How many of the commands that were submitted before the process began to exit are resolved.
uint64_t resolvedBeforeExitCount();
bool isInHostTask();
/// For a thread that calls `exit`: fails the host task that it is in, and all that follow from it.
void abandonOwnHostTask();

} // namespace dpcxx::runtime
