// The state behind sycl::queue, which its unfinished commands keep alive.
#pragma once

#include "runtime/src/scheduler/scheduler.hpp"
#include "runtime/src/scheduler/timeline_pool.hpp"

#include <sycl/queue.hpp>

#include <atomic>
#include <exception>
#include <map>
#include <memory>

#include <vector>

namespace dpcxx::runtime {

class Recorder;

class QueueState : public std::enable_shared_from_this<QueueState> {
public:
  /// The queue acquires a timeline unless it is given one.
  QueueState(std::shared_ptr<ContextState>, DeviceState &, AsyncHandler,
             const sycl::property_list &, Timeline * = nullptr);
  ~QueueState();

  /// Whether a command without other dependencies may go straight into a timeline.
  bool isOpen() const { return !isGated.load(std::memory_order_acquire); }
  void wait();
  bool isEmpty();

  enum class Barrier { None, AfterDependencies, AfterAll };
  // These need the graph's lock.
  Timeline &chooseTimeline(std::vector<EventPtr> dependencies);
  void admit(Submission &, Barrier);
  void noteResolved(const Event &);
  void noteRetired(const Submission &);

  /// The command graph that takes the queue's commands, or null.
  std::shared_ptr<Recorder> recorder() const {
    return isRecording.load(std::memory_order_relaxed) ? lockedRecorder() : nullptr;
  }
  /// Does nothing and returns false unless the recorder is `expected`. Null stands for none.
  bool replaceRecorder(const Recorder *expected, const std::shared_ptr<Recorder> &);

  void report(std::exception_ptr);
  /// Passes the reported errors to the asynchronous handler.
  void deliverErrors();
  /// For destructors: prints what the handler throws.
  void deliverLastErrors() noexcept;

  const std::shared_ptr<ContextState> context;
  DeviceState &device;
  const sycl::property_list properties;
  const bool isInOrder, isProfiled;
  TimelinePool timelines;

private:
  std::shared_ptr<Recorder> lockedRecorder() const;

  const AsyncHandler asyncHandler;

  // The rest is guarded by the graph's lock.
  std::vector<std::exception_ptr> errors;
  /// Why a command will never run in this process; the next `wait` throws it.
  std::exception_ptr abandonment;

  /// The last command in the graph that all later ones must follow.
  EventPtr gate;
  std::atomic<bool> isGated = false;
  std::shared_ptr<Recorder> currentRecorder;
  std::atomic<bool> isRecording = false;
  /// The commands in the graph, by ticket.
  std::map<uint64_t, EventPtr> pending;
  uint64_t nextTicket = 0, lastFullBarrier = 0;
};

/// What the copies of a sycl::queue share, so that errors are delivered as the last one goes.
struct QueueOwner {
  explicit QueueOwner(std::shared_ptr<QueueState> state) : state(std::move(state)) {}
  ~QueueOwner() { state->deliverLastErrors(); }
  const std::shared_ptr<QueueState> state;
};

inline QueueState &stateOf(const sycl::queue &queue) { return *state_of(queue).state; }

/// Whoever has the stream takes it for the whole queue, which therefore overlaps no more.
void *nativeStream(const sycl::queue &);
/// Prints an error that nobody can catch.
void printError(const char *where, const std::exception_ptr &) noexcept;

} // namespace dpcxx::runtime
