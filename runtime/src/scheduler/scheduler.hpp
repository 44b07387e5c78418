// The graph of the commands that cannot go straight into a stream.
#pragma once

#include "runtime/src/scheduler/event.hpp"

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>

namespace dpcxx::runtime {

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
};

using SubmissionPtr = std::shared_ptr<Submission>;

/// Guards the edges of the graph, and what buffers and queues remember of their commands.
std::mutex &graphMutex();
/// Blocks until `condition`, which is called with the graph's lock whenever a command moves on.
void waitInGraph(const std::function<bool()> &condition);

/// Needs the graph's lock. Makes the command wait for its dependencies, which are final now.
void link(const SubmissionPtr &);
/// Lets a linked command run once its dependencies allow. Never waits for them. Throws the error
/// of a queue's command that fails at once.
void start(const SubmissionPtr &);

/// Waits for every command that no host accessor holds back.
void finishAllCommands() noexcept;
/// Makes the process do that as it exits, before the drivers shut down.
void finishCommandsAtExit();
bool isExiting();

} // namespace dpcxx::runtime
