#include "runtime/src/scheduler/scheduler.hpp"

#include "runtime/src/scheduler/memory_object.hpp"
#include "runtime/src/scheduler/queue_state.hpp"
#include "runtime/src/scheduler/timeline.hpp"
#include "runtime/src/scheduler/workers.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <cstdlib>
#include <utility>
#include <vector>

namespace dpcxx::runtime {
namespace {

struct Graph {
  std::mutex mutex;
  std::condition_variable progress;
};

Graph &graph() {
  static auto *const instance = new Graph;
  return *instance;
}

/// A stream can wait only for its own device.
bool hostMustWait(const Event &event, const Event &dependency) {
  return !dependency.isKnownComplete() &&
         (!event.timeline || &event.timeline->device != &dependency.timeline->device);
}

bool needsWorker(const Submission &command) {
  const Event &event = *command.event;
  return (!event.timeline && command.work) ||
         std::ranges::any_of(event.dependencies,
                             [&](const EventPtr &other) { return hostMustWait(event, *other); });
}

void execute(Submission &command) {
  Event &event = *command.event;
  for (const EventPtr &dependency : event.dependencies)
    if (dependency->failure || hostMustWait(event, *dependency))
      dependency->wait();
  if (event.timeline) {
    event.timeline->issue(command.event, command.work);
    return;
  }
  // Commands that skipped the graph are not among the dependencies.
  if (command.queue && command.queue->isInOrder)
    command.queue->timeline.finish();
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
void resolve(Submission &command, const std::exception_ptr &error,
             std::vector<SubmissionPtr> &ready) {
  Event &event = *command.event;
  const std::lock_guard lock(graphMutex());
  for (const EventPtr &dependency : std::exchange(event.dependencies, {}))
    for (const auto &queue : dependency->failedQueues)
      noteFailedQueue(event, queue);
  if (error && command.queue)
    noteFailedQueue(event, command.queue);
  else
    event.failure = error;
  event.state = event.timeline ? Event::State::Issued : Event::State::Complete;
  if (command.queue)
    command.queue->noteResolved(event);
  for (SubmissionPtr &waiter : std::exchange(event.waiters, {}))
    if (--waiter->blockers == 0)
      ready.push_back(std::move(waiter));
  graph().progress.notify_all();
}

/// What the command holds may be the user's, and its destructor may wait for other commands. So
/// it goes after they have been let run, and before the queue counts as empty.
void retire(Submission &command) {
  command.work = nullptr;
  if (const auto queue = std::exchange(command.queue, nullptr)) {
    const std::lock_guard lock(graphMutex());
    queue->noteRetired(command);
    graph().progress.notify_all();
  }
}

void runAndFollow(const SubmissionPtr &first, bool isSubmitting);

void sendToWorker(SubmissionPtr command) {
  runOnWorker([command = std::move(command)] { runAndFollow(command, false); });
}

std::exception_ptr runOne(Submission &command, bool isSubmitting,
                          std::vector<SubmissionPtr> &ready) {
  std::exception_ptr error;
  try {
    execute(command);
  } catch (...) {
    error = std::current_exception();
  }
  if (error && command.queue && !isSubmitting)
    command.queue->report(error);
  resolve(command, error, ready);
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

std::atomic<pid_t> processWithCommands = 0;
std::atomic<bool> exiting = false;

void finishForExit() {
  exiting = true;
  finishAllCommands();
  if (processWithCommands == getpid())
    MemoryObject::rescueAll();
}

/// The main thread's `thread_local` objects go before every static one, even those that a driver
/// makes after our `atexit` call and that its running kernels need.
struct MainThreadExit {
  ~MainThreadExit() { finishForExit(); }
};

[[gnu::constructor]] void watchMainThread() {
  if (gettid() == getpid()) {
    [[maybe_unused]] thread_local const MainThreadExit watcher;
  }
}

} // namespace

void Submission::dependOn(const EventPtr &other) {
  if (!other || other == event)
    return;
  if (other->isKnownComplete() && !other->failure && other->failedQueues.empty())
    return;
  if (event->dependencies.empty() || event->dependencies.back() != other)
    event->dependencies.push_back(other);
}

std::mutex &graphMutex() { return graph().mutex; }

void waitInGraph(const std::function<bool()> &condition) {
  std::unique_lock lock(graphMutex());
  graph().progress.wait(lock, condition);
}

void link(const SubmissionPtr &command) {
  for (const EventPtr &dependency : command->event->dependencies)
    if (!dependency->isResolved()) {
      dependency->waiters.push_back(command);
      ++command->blockers;
    }
}

void start(const SubmissionPtr &command) {
  {
    const std::lock_guard lock(graphMutex());
    if (--command->blockers != 0)
      return;
  }
  if (needsWorker(*command))
    sendToWorker(command);
  else
    runAndFollow(command, true);
}

void finishAllCommands() noexcept {
  // A forked child has neither our threads nor a usable driver.
  if (processWithCommands != getpid())
    return;
  waitForWorkers();
  Timeline::finishAll();
}

void finishCommandsAtExit() {
  pid_t none = 0;
  if (processWithCommands.compare_exchange_strong(none, getpid()))
    std::atexit(finishForExit);
}

bool isExiting() { return exiting; }

} // namespace dpcxx::runtime
