#include "runtime/src/scheduler/scheduler.hpp"

#include "runtime/src/platform/fork.hpp"
#include "runtime/src/scheduler/queue_state.hpp"
#include "runtime/src/scheduler/timeline.hpp"
#include "runtime/src/scheduler/workers.hpp"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <cassert>
#include <condition_variable>
#include <utility>
#include <vector>

namespace dpcxx::runtime {
namespace {

struct Graph {
  ForkSafeMutex mutex{LockRank::Graph};
  std::condition_variable progress;
  std::list<SubmissionPtr> pending;
  /// Kept for ever, since what they hold may be half used or half destroyed.
  std::list<SubmissionPtr> abandoned;
  std::atomic<uint64_t> resolvedBeforeExit = 0;
} &graph = *new Graph;

thread_local const Submission *ownHostTask = nullptr;

bool hostMustWait(const Event &event, const Event &dependency) {
  return !dependency.isKnownComplete() &&
         (!event.timeline || !event.timeline->device->reaches(*dependency.timeline->device));
}

bool needsWorker(const Submission &command) {
  const Event &event = *command.event;
  return (!event.timeline && command.work) ||
         std::ranges::any_of(event.dependencies,
                             [&](const EventPtr &other) { return hostMustWait(event, *other); });
}

void execute(Submission &command) {
  Event &event = *command.event;
  assert(event.state == Event::State::Blocked);
  assert(std::ranges::all_of(event.dependencies, &Event::isResolved));
  for (const EventPtr &dependency : event.dependencies)
    if (dependency->failure || hostMustWait(event, *dependency))
      dependency->wait();
  if (event.timeline) {
    if (command.joinsTimelines)
      command.queue->timelines.join();
    event.timeline->issue(command.event, command.work, command.isUsersCode);
    return;
  }
  // Commands that skipped the graph are not among the dependencies.
  if (command.queue && (command.queue->isInOrder || command.joinsTimelines))
    command.queue->timelines.finish();
  event.state = Event::State::RunningOnHost;
  Profile *const profile = event.profile && !event.profile->start ? event.profile.get() : nullptr;
  if (profile)
    profile->started = event.device->native.now();
  if (command.work)
    command.work();
  if (profile)
    profile->ended = event.device->native.now();
}

void noteFailedQueue(Event &event, const std::weak_ptr<QueueState> &queue) {
  const auto isSame = [&](const auto &other) {
    return !queue.owner_before(other) && !other.owner_before(queue);
  };
  if (!queue.expired() && std::ranges::none_of(event.failedQueues, isSame))
    event.failedQueues.push_back(queue);
}

/// Adds the commands that this one was the last to block to `ready`.
void resolve(Submission &command, bool hasFailedInQueue, const std::exception_ptr &error,
             std::vector<SubmissionPtr> &ready) {
  Event &event = *command.event;
  const std::lock_guard lock(graphMutex());
  for (const EventPtr &dependency : std::exchange(event.dependencies, {}))
    for (const auto &queue : dependency->failedQueues)
      noteFailedQueue(event, queue);
  if (hasFailedInQueue)
    noteFailedQueue(event, command.queue);
  else
    event.failure = error;
  graph.resolvedBeforeExit += command.precedesExit;
  event.state = event.timeline ? Event::State::Issued : Event::State::Complete;
  if (command.queue)
    command.queue->noteResolved(event);
  for (SubmissionPtr &waiter : std::exchange(event.waiters, {}))
    if (--waiter->blockers == 0)
      ready.push_back(std::move(waiter));
  graph.progress.notify_all();
}

/// What the command holds may be the user's, and its destructor may wait for other commands. So
/// it goes after they have been let run, and before the queue counts as empty.
void retire(Submission &command) {
  command.work = nullptr;
  std::shared_ptr<QueueState> queue;
  const std::lock_guard lock(graph.mutex);
  queue = std::move(command.queue);
  if (queue)
    queue->noteRetired(command);
  if (command.entry)
    graph.pending.erase(*std::exchange(command.entry, {}));
  graph.progress.notify_all();
}

void runAndFollow(const SubmissionPtr &first, bool isSubmitting);

void sendToWorker(SubmissionPtr command) {
  runOnWorker([command = std::move(command)] { runAndFollow(command, false); });
}

std::exception_ptr runOne(Submission &command, bool isSubmitting,
                          std::vector<SubmissionPtr> &ready) {
  std::exception_ptr error;
  const Submission *const outer = ownHostTask;
  if (!command.event->timeline && command.work)
    ownHostTask = &command;
  try {
    execute(command);
  } catch (...) {
    error = std::current_exception();
  }
  ownHostTask = outer;
  const bool hasFailedInQueue = error && command.queue;
  // Keeps no copy: ThreadSanitizer cannot see the count that orders its release after the handler.
  if (hasFailedInQueue && !isSubmitting)
    command.queue->report(std::exchange(error, nullptr));
  resolve(command, hasFailedInQueue, error, ready);
  return command.queue && isSubmitting ? error : nullptr;
}

/// Runs a command, then those that it unblocks as far as they do not make this thread wait.
void runAndFollow(const SubmissionPtr &first, bool isSubmitting) {
  std::vector<SubmissionPtr> ready, done;
  const std::exception_ptr error = runOne(*first, isSubmitting, ready);
  constexpr size_t RetiredAtOnce = 256;
  for (size_t next = 0; next < ready.size(); ++next) {
    SubmissionPtr command = std::move(ready[next]);
    // A long backlog goes on in another job, so that its memory is returned as it shrinks.
    if (needsWorker(*command) || done.size() == RetiredAtOnce) {
      sendToWorker(std::move(command));
    } else {
      runOne(*command, false, ready);
      done.push_back(std::move(command));
    }
  }
  retire(*first);
  for (const SubmissionPtr &command : done)
    retire(*command);
  if (error)
    std::rethrow_exception(error);
}

/// Fails the submissions that no thread will ever finish, and those that wait for them.
void abandon(const std::function<bool(const Submission &)> &isOrphan, const char *reason) {
  std::vector<SubmissionPtr> orphans;
  for (const SubmissionPtr &each : graph.pending)
    if (isOrphan(*each))
      orphans.push_back(each);
  while (!orphans.empty()) {
    const SubmissionPtr command = std::move(orphans.back());
    orphans.pop_back();
    if (!command->entry)
      continue;
    graph.abandoned.splice(graph.abandoned.end(), graph.pending,
                           *std::exchange(command->entry, {}));
    if (Event &event = *command->event; !event.isResolved()) {
      ++command->blockers;
      event.failure = std::make_exception_ptr(sycl::exception(sycl::errc::runtime, reason));
      event.state = Event::State::Complete;
      orphans.insert(orphans.end(), event.waiters.begin(), event.waiters.end());
    }
    if (command->queue)
      command->queue->noteRetired(*command);
  }
}

/// The child has only the thread that forked.
void abandonParentsCommands() {
  // The old one counts waiters that do not exist here.
  std::construct_at(&graph.progress);
  abandon(
      [](const Submission &each) {
        if (each.submitter != std::thread::id())
          return each.submitter != std::this_thread::get_id();
        return each.blockers == 0 && &each != ownHostTask;
      },
      "the command needs a host task or a host accessor that stayed in the parent process");
}

[[gnu::constructor]] void watchForks() { pthread_atfork(nullptr, nullptr, abandonParentsCommands); }

} // namespace

void Submission::dependOn(const EventPtr &other) {
  if (!other || other == event)
    return;
  if (other->isKnownComplete() && !other->failure && other->failedQueues.empty())
    return;
  if (event->dependencies.empty() || event->dependencies.back() != other)
    event->dependencies.push_back(other);
}

std::mutex &graphMutex() { return graph.mutex; }

void waitInGraph(const std::function<bool()> &condition) {
  std::unique_lock lock(graphMutex());
  graph.progress.wait(lock, condition);
}

void link(const SubmissionPtr &command) {
  assert(!command->entry && command->blockers != 0);
  command->entry = graph.pending.insert(graph.pending.end(), command);
  for (const EventPtr &dependency : command->event->dependencies)
    if (!dependency->isResolved()) {
      dependency->waiters.push_back(command);
      ++command->blockers;
    }
}

void start(const SubmissionPtr &command) {
  {
    const std::lock_guard lock(graphMutex());
    assert(command->blockers != 0);
    command->submitter = {};
    if (--command->blockers != 0)
      return;
  }
  if (needsWorker(*command))
    sendToWorker(command);
  else
    runAndFollow(command, true);
}

void keepUntil(const EventPtr &event, std::shared_ptr<const void> kept) noexcept {
  if (!event || event->isKnownComplete())
    return;
  const auto keeper = std::make_shared<Submission>(nullptr, [kept = std::move(kept)] {});
  {
    const std::lock_guard lock(graphMutex());
    keeper->dependOn(event);
    link(keeper);
  }
  try {
    start(keeper);
  } catch (const std::exception &) {
    // There is no thread to wait, so it is kept for ever.
    return;
  }
}

bool hasPendingCommandOf(const void *library) {
  const std::lock_guard lock(graph.mutex);
  return std::ranges::any_of(graph.pending,
                             [&](const SubmissionPtr &each) { return each->library == library; });
}

uint64_t resolvedBeforeExitCount() { return graph.resolvedBeforeExit; }

bool isInHostTask() { return ownHostTask != nullptr; }

void abandonOwnHostTask() {
  const std::lock_guard lock(graph.mutex);
  abandon([](const Submission &each) { return &each == ownHostTask; },
          "a host task has called exit");
}

} // namespace dpcxx::runtime
