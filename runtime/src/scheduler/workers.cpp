// A job may block for long, even until a later job has run, so no fixed number of threads is
// enough. But a thread for each of many short jobs would be slow. So `limit` jobs run at once, and
// one more thread watches the others: while they take no job, it raises the limit.
//
// No `thread_local` of a worker may have a destructor. Registering one takes the dynamic loader's
// lock, which a thread holds while it waits for commands in a library's constructor or in
// `dlclose`.
#include "runtime/src/scheduler/workers.hpp"

#include "runtime/src/backends/loader_lock.hpp"
#include "runtime/src/platform/fork.hpp"

#include <pthread.h>

#include <algorithm>
#include <cassert>
#include <cfenv>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <memory>
#include <system_error>
#include <thread>
#include <utility>

namespace dpcxx::runtime {
namespace {

constexpr size_t UsualLimit = 64;
constexpr std::chrono::milliseconds StallTime(10);

struct Workers {
  std::condition_variable hasJob;
  std::deque<std::function<void()>> jobs;
  size_t threads = 0, busy = 0, limit = UsualLimit, taken = 0;
  bool isWatched = false;
} &pool = *new Workers;

std::mutex &mutex = *new ForkSafeMutex;
thread_local bool isInJob = false;

void serve();

void startThreads() {
  for (; pool.threads < std::min(pool.busy + pool.jobs.size(), pool.limit + 1); ++pool.threads) {
    try {
      std::thread(serve).detach();
    } catch (const std::system_error &) {
      if (pool.threads != 0)
        return;
      pool.jobs.clear();
      throw;
    }
  }
}

void runNextJob(std::unique_lock<std::mutex> &lock) {
  std::function<void()> job = std::move(pool.jobs.front());
  pool.jobs.pop_front();
  ++pool.busy;
  ++pool.taken;
  // This thread may have been the one to watch.
  if (!pool.jobs.empty())
    pool.hasJob.notify_one();
  lock.unlock();
  std::fesetenv(FE_DFL_ENV);
  isInJob = true;
  std::exchange(job, nullptr)();
  isInJob = false;
  lock.lock();
  --pool.busy;
}

void watchForStall(std::unique_lock<std::mutex> &lock) {
  const size_t taken = pool.taken;
  pool.isWatched = true;
  lock.unlock();
  std::this_thread::sleep_for(StallTime);
  lock.lock();
  pool.isWatched = false;
  if (pool.taken == taken) {
    pool.limit += pool.limit / 8;
    startThreads();
  }
}

void serve() {
  mayTakeLoaderLock = false;
  std::unique_lock lock(mutex);
  for (;;) {
    assert(pool.busy < pool.threads);
    if (pool.jobs.empty()) {
      pool.limit = std::max(UsualLimit, pool.busy);
      if (pool.threads > pool.limit + 1)
        break;
      pool.hasJob.wait(lock);
    } else if (pool.busy < pool.limit) {
      runNextJob(lock);
    } else if (!pool.isWatched) {
      watchForStall(lock);
    } else {
      pool.hasJob.wait(lock);
    }
  }
  --pool.threads;
}

/// The jobs stay with the parent, and are not even destroyed here.
void forgetParentsWorkers() {
  std::construct_at(&pool);
  pool.threads = pool.busy = isInJob;
}

[[gnu::constructor]] void watchForks() { pthread_atfork(nullptr, nullptr, forgetParentsWorkers); }

} // namespace

void runOnWorker(std::function<void()> job) {
  const std::lock_guard lock(mutex);
  pool.jobs.push_back(std::move(job));
  startThreads();
  pool.hasJob.notify_one();
}

bool areWorkersIdle() {
  const std::lock_guard lock(mutex);
  return pool.jobs.empty() && pool.busy == isInJob;
}

} // namespace dpcxx::runtime
