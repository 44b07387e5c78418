// The threads that run the CPU device's streams. They start when there is work for them, and stay.
//
// A stream with operations is a *task*, which one thread runs. For a kernel or a large copy that
// thread offers a *loop*, and threads without a task help with it. An idle thread spins briefly and
// then sleeps, so a chain of short kernels pays for no wake-up.
//
// oneTBB would not do. A further library slows start-up and has to travel with a copied program,
// and this pool lets a forked child go on using the device, and starts work-groups in order.
//
// Invariants:
// - One lock guards the pool and all streams. No kernel runs with it held.
// - A task is queued, running, waiting at a marker or empty, and never two of these. So a stream's
//   operations run in order, and one that waits for another stream takes no thread.
// - A loop lives on the stack of the thread that offers it, which leaves only after all helpers.
// - Threads run kernels in the default floating-point environment, and take no signals but faults.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include <pthread.h>

namespace dpcxx::runtime::cpu {

inline constexpr size_t ThreadStackSize = size_t(32) << 20;

uint64_t steadyNanoseconds();

/// The processors that the process may use, or DPCXX_CPU_THREADS.
unsigned threadLimit();

/// Gives the processor to others until `isDone`, but only for about as long as a sleep would cost.
template <typename Predicate> bool spinUntil(Predicate isDone) {
  constexpr uint64_t SpinLimit = 50'000;
  for (const uint64_t start = steadyNanoseconds(); !isDone(); std::this_thread::yield())
    if (steadyNanoseconds() - start > SpinLimit)
      return false;
  return true;
}

/// Work for one thread.
class Task {
public:
  virtual ~Task() = default;
  /// Called with the pool's lock, which it releases while it works.
  virtual void run(std::unique_lock<std::mutex> &) = 0;
  /// In a forked child: the piece of work that `run` was in will never end.
  virtual void abandon() = 0;

  /// The most threads that work on one of its loops.
  unsigned width = threadLimit();
};

/// Work for all threads.
class Loop {
public:
  virtual void run(uint64_t begin, uint64_t end) = 0;

protected:
  ~Loop() = default;
};

class ThreadPool {
public:
  static ThreadPool &instance();

  /// Guards the pool and all streams, so that `fork` finds them in a known state.
  std::unique_lock<std::mutex> lock();

  // These need the lock.
  void post(std::shared_ptr<Task>);
  /// The running task should post itself again and return.
  bool isWantedElsewhere() const { return isForking || !tasks.empty(); }
  /// Starts a thread if tasks have none, as after `fork`.
  void ensureProgress();
  /// Sleeps until the next `announceProgress`.
  void awaitProgress(std::unique_lock<std::mutex> &);
  void announceProgress() { progress.notify_all(); }

  /// Runs a loop from a task, with the help of idle threads. The lowest index that has not run is
  /// always in some thread's hands, so an iteration may wait for an earlier one. For a loop that
  /// `looksBrief`, no other thread is asked until it proves not to be.
  void share(Loop &, uint64_t count, bool looksBrief);

  /// What a loop may take before waking a thread pays.
  static constexpr uint64_t BriefNanoseconds = 20'000;

  class CompensationThread;

private:
  struct SharedLoop;

  ThreadPool();
  [[noreturn]] void serve();
  bool helpWithLoop(std::unique_lock<std::mutex> &);
  void idle(std::unique_lock<std::mutex> &);
  void recruit(unsigned wanted);
  void prepareFork();
  void restartInChild();

  std::mutex mutex;
  std::condition_variable workArrived, helperLeft, progress;
  std::deque<std::shared_ptr<Task>> tasks;
  std::vector<std::shared_ptr<Task>> running;
  std::vector<SharedLoop *> loops;
  /// Changes whenever work arrives.
  std::atomic<uint64_t> arrivals = 0;
  unsigned threads = 0, numberedThreads = 0, spinning = 0, sleeping = 0;
  bool isForking = false;
  /// The loop that this thread is working on, unless it runs all of it alone.
  static thread_local SharedLoop *currentLoop;
};

/// An extra thread, for as long as the caller is stuck in an iteration that may be waiting for a
/// later one. It runs the iterations that the caller had taken, and then takes others.
class ThreadPool::CompensationThread {
public:
  /// Null if no iteration is left to start, or there can be no more threads.
  static std::unique_ptr<CompensationThread> start(Loop &, uint64_t begin, uint64_t end);
  /// Waits for the iterations that the thread has taken.
  ~CompensationThread();

private:
  CompensationThread(Loop &loop, uint64_t begin, uint64_t end)
      : loop(loop), begin(begin), end(end) {}
  void work();

  Loop &loop;
  const uint64_t begin, end;
  SharedLoop *const shared = currentLoop;
  std::atomic<bool> isDismissed = false;
  std::optional<pthread_t> thread;
};

} // namespace dpcxx::runtime::cpu
