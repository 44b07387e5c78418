#include "runtime/src/backends/cpu/thread_pool.hpp"

#include "runtime/src/backends/backend.hpp"
#include "runtime/src/backends/cpu/container.hpp"
#include "runtime/src/environment.hpp"
#include "runtime/src/errors.hpp"

#include <algorithm>
#include <cassert>
#include <cfenv>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <utility>

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

namespace dpcxx::runtime::cpu {

uint64_t steadyNanoseconds() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// The main thread's affinity when the runtime is loaded, before OpenMP or the program pin it.
static const std::vector<cpu_set_t> &allowedProcessors() {
  static const auto *const sets = [] {
    auto *sets = new std::vector<cpu_set_t>(8);
    if (sched_getaffinity(getpid(), sets->size() * sizeof(cpu_set_t), sets->data()) != 0)
      sets->clear();
    return sets;
  }();
  return *sets;
}

[[gnu::constructor]] static void recordAllowedProcessors() { allowedProcessors(); }

unsigned threadLimit() {
  static const unsigned limit = [] {
    constexpr long Most = 8192;
    long count = std::strtol(environment("DPCXX_CPU_THREADS").c_str(), nullptr, 10);
    if (count <= 0) {
      for (count = 0; const cpu_set_t &set : allowedProcessors())
        count += CPU_COUNT(&set);
      count = long(std::min<uint64_t>(count, Container().processors()));
    }
    return std::clamp(count, 1L, Most);
  }();
  return limit;
}

/// That of the task that this thread runs.
static thread_local unsigned taskWidth = threadLimit();

/// Each thread starts on the same part of every loop, whose data is then in its cache and on its
/// memory node, and then helps with the others.
struct ThreadPool::SharedLoop {
  struct alignas(64) Part {
    std::atomic<uint64_t> next;
    uint64_t end;

    bool hasWork() const { return next.load(std::memory_order_relaxed) < end; }
  };

  SharedLoop(Loop &loop, uint64_t count) : loop(loop), parts(std::min<uint64_t>(count, taskWidth)) {
    uint64_t begin = 0;
    for (size_t i = 0; i < parts.size(); ++i) {
      parts[i].next = begin;
      parts[i].end = begin += count / parts.size() + (i < count % parts.size());
    }
    step = std::max<uint64_t>(1, parts.front().end / 16);
  }

  /// Stops early if `goesOn`, which is called between steps, says no.
  template <typename Callback> void work(size_t firstPart, Callback goesOn) {
    currentLoop = this;
    const auto drain = [&](Part &part) {
      while (part.hasWork() && goesOn()) {
        const uint64_t begin = part.next.fetch_add(step, std::memory_order_relaxed);
        if (begin < part.end)
          loop.run(begin, std::min(begin + step, part.end));
      }
    };
    drain(parts[firstPart]);
    std::ranges::for_each(parts, drain);
    currentLoop = nullptr;
  }

  Loop &loop;
  std::vector<Part> parts;
  uint64_t step;
  /// The number of the thread that runs the task. It takes the first part, and gives up its own.
  unsigned owner = 0;
  std::atomic<unsigned> helpers = 0;
};

thread_local ThreadPool::SharedLoop *ThreadPool::currentLoop = nullptr;
static thread_local unsigned threadNumber = 0;

ThreadPool &ThreadPool::instance() {
  static ThreadPool &pool = *new ThreadPool;
  return pool;
}

// `fork` calls the handler that was registered first last, and this lock is the innermost of all.
[[gnu::constructor(101)]] static void createPool() { ThreadPool::instance(); }

ThreadPool::ThreadPool() {
  pthread_atfork([] { instance().prepareFork(); },
                 [] {
                   ThreadPool &pool = instance();
                   pool.isForking = false;
                   ++pool.arrivals;
                   pool.workArrived.notify_all();
                   pool.mutex.unlock();
                 },
                 [] { instance().restartInChild(); });
}

std::unique_lock<std::mutex> ThreadPool::lock() {
  // The lock is held for moments, far shorter than a sleep.
  std::unique_lock lock(mutex, std::try_to_lock);
  for (int attempt = 0; attempt < 100 && !lock; ++attempt)
    lock.try_lock();
  if (!lock)
    lock.lock();
  return lock;
}

/// A half-run kernel could not go on in the child, so `fork` waits for the running commands.
/// But not for ever: one may be waiting for the thread that forks.
void ThreadPool::prepareFork() {
  std::unique_lock held(mutex);
  progress.wait_for(held, std::chrono::seconds(1), [this] {
    isForking = true;
    return running.empty();
  });
  held.release();
}

void ThreadPool::restartInChild() {
  // The old ones count waiters that do not exist here.
  std::construct_at(&workArrived);
  std::construct_at(&progress);
  std::construct_at(&helperLeft);
  loops.clear();
  for (std::shared_ptr<Task> &task : std::exchange(running, {})) {
    task->abandon();
    tasks.push_back(std::move(task));
  }
  threads = numberedThreads = spinning = sleeping = 0;
  isForking = false;
  mutex.unlock();
}

static std::optional<pthread_t> startThread(void *(*function)(void *), void *argument) {
  // Signals that are sent to the process belong to the program's own threads.
  sigset_t blocked, previous;
  sigfillset(&blocked);
  for (int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGPROF})
    sigdelset(&blocked, fault);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, ThreadStackSize);
  pthread_sigmask(SIG_SETMASK, &blocked, &previous);
  pthread_t thread;
  const bool started = pthread_create(&thread, &attributes, function, argument) == 0;
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  pthread_attr_destroy(&attributes);
  return started ? std::optional(thread) : std::nullopt;
}

void ThreadPool::recruit(unsigned wanted) {
  wanted -= std::min(wanted, spinning);
  const unsigned woken = std::min(wanted, sleeping);
  for (unsigned i = 0; i < woken; ++i)
    workArrived.notify_one();
  // Even with one processor, a long kernel must not hold up every other queue.
  for (wanted -= woken; wanted != 0 && threads < std::max(threadLimit(), 2U); --wanted) {
    const auto thread = startThread([](void *) -> void * { instance().serve(); }, nullptr);
    if (!thread)
      break;
    pthread_detach(*thread);
    ++threads;
    ++spinning;
  }
}

void ThreadPool::post(std::shared_ptr<Task> task) {
  tasks.push_back(std::move(task));
  ++arrivals;
  assert(spinning + sleeping <= threads);
  recruit(tasks.size());
}

void ThreadPool::ensureProgress() {
  if (threads != 0 || tasks.empty())
    return;
  recruit(tasks.size());
  if (threads == 0)
    fail(sycl::errc::runtime, "cannot start a thread for the CPU device");
}

void ThreadPool::awaitProgress(std::unique_lock<std::mutex> &held) {
  ensureProgress();
  progress.wait(held);
}

void ThreadPool::serve() {
  pthread_setname_np(pthread_self(), "dpcxx-cpu");
  // Kernels must not depend on the settings of whichever thread submitted first.
  std::fesetenv(FE_DFL_ENV);
  const std::vector<cpu_set_t> &processors = allowedProcessors();
  sched_setaffinity(0, processors.size() * sizeof(cpu_set_t), processors.data());
  std::unique_lock held(mutex);
  threadNumber = numberedThreads++;
  --spinning;
  for (;;) {
    if (!tasks.empty() && !isForking) {
      std::shared_ptr<Task> task = std::move(tasks.front());
      tasks.pop_front();
      running.push_back(task);
      assert(running.size() <= threads);
      taskWidth = task->width;
      task->run(held);
      assert(held.owns_lock());
      std::erase(running, task);
      if (running.empty() && isForking)
        progress.notify_all();
    } else if (!helpWithLoop(held)) {
      idle(held);
    }
  }
}

bool ThreadPool::helpWithLoop(std::unique_lock<std::mutex> &held) {
  if (loops.empty())
    return false;
  SharedLoop &shared = *loops.front();
  if (++shared.helpers == shared.parts.size() - 1)
    std::erase(loops, &shared);
  held.unlock();
  shared.work((threadNumber == 0 ? shared.owner : threadNumber) % shared.parts.size(),
              [] { return true; });
  held = lock();
  std::erase(loops, &shared);
  if (--shared.helpers == 0)
    helperLeft.notify_all();
  return true;
}

void ThreadPool::idle(std::unique_lock<std::mutex> &held) {
  const auto hasArrived = [this, seen = arrivals.load()] { return arrivals != seen; };
  ++spinning;
  held.unlock();
  spinUntil(hasArrived);
  held = lock();
  --spinning;
  if (hasArrived())
    return;
  ++sleeping;
  workArrived.wait(held);
  --sleeping;
}

void ThreadPool::share(Loop &loop, uint64_t count, bool looksBrief) {
  if (count <= 1 || taskWidth == 1)
    return loop.run(0, count);
  SharedLoop shared(loop, count);
  shared.owner = threadNumber;
  bool isOffered = false;
  const auto offer = [&] {
    const std::unique_lock held = lock();
    loops.push_back(&shared);
    ++arrivals;
    recruit(shared.parts.size() - 1);
    isOffered = true;
  };
  if (!looksBrief)
    offer();
  shared.work(0, [&, start = steadyNanoseconds()] {
    if (!isOffered && steadyNanoseconds() - start > BriefNanoseconds)
      offer();
    return true;
  });
  if (!isOffered)
    return;
  const auto isAlone = [&] { return shared.helpers == 0; };
  spinUntil(isAlone);
  std::unique_lock held = lock();
  std::erase(loops, &shared);
  helperLeft.wait(held, isAlone);
  assert(std::ranges::none_of(shared.parts, &SharedLoop::Part::hasWork));
}

static std::atomic<unsigned> compensationThreads = 0;

auto ThreadPool::CompensationThread::start(Loop &loop, uint64_t begin, uint64_t end)
    -> std::unique_ptr<CompensationThread> {
  constexpr unsigned Most = 1024;
  const bool isNeeded =
      begin != end ||
      (currentLoop && std::ranges::any_of(currentLoop->parts, &SharedLoop::Part::hasWork));
  if (!isNeeded || compensationThreads >= Most)
    return nullptr;
  std::unique_ptr<CompensationThread> result(new CompensationThread(loop, begin, end));
  ++compensationThreads;
  const auto work = [](void *self) -> void * {
    static_cast<CompensationThread *>(self)->work();
    return nullptr;
  };
  result->thread = startThread(work, result.get());
  return result->thread ? std::move(result) : nullptr;
}

ThreadPool::CompensationThread::~CompensationThread() {
  isDismissed = true;
  if (thread)
    pthread_join(*thread, nullptr);
  --compensationThreads;
}

void ThreadPool::CompensationThread::work() {
  currentLoop = shared;
  if (begin != end)
    loop.run(begin, end);
  if (shared)
    shared->work(0, [this] { return !isDismissed; });
}

} // namespace dpcxx::runtime::cpu
