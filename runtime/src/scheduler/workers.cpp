#include "runtime/src/scheduler/workers.hpp"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>

namespace dpcxx::runtime {
namespace {

constexpr size_t MaxWorkers = 64;

struct Workers {
  std::mutex mutex;
  std::condition_variable hasJob, becameIdle;
  std::deque<std::function<void()>> jobs;
  size_t threads = 0, busy = 0, waitingForOthers = 0;
};

Workers &workers() {
  static auto *const instance = new Workers;
  return *instance;
}

thread_local bool isWorker = false;

void serve() {
  isWorker = true;
  Workers &pool = workers();
  std::unique_lock lock(pool.mutex);
  for (;;) {
    pool.hasJob.wait(lock, [&] { return !pool.jobs.empty(); });
    std::function<void()> job = std::move(pool.jobs.front());
    pool.jobs.pop_front();
    ++pool.busy;
    lock.unlock();
    std::exchange(job, nullptr)();
    lock.lock();
    --pool.busy;
    pool.becameIdle.notify_all();
  }
}

} // namespace

void runOnWorker(std::function<void()> job) {
  Workers &pool = workers();
  const std::lock_guard lock(pool.mutex);
  pool.jobs.push_back(std::move(job));
  if (pool.busy + pool.jobs.size() > pool.threads && pool.threads < MaxWorkers) {
    try {
      std::thread(serve).detach();
      ++pool.threads;
    } catch (const std::system_error &) {
      if (pool.threads == 0)
        throw;
    }
  }
  pool.hasJob.notify_one();
}

void waitForWorkers() {
  Workers &pool = workers();
  std::unique_lock lock(pool.mutex);
  pool.waitingForOthers += isWorker;
  pool.becameIdle.wait(lock,
                       [&] { return pool.jobs.empty() && pool.busy == pool.waitingForOthers; });
  pool.waitingForOthers -= isWorker;
}

} // namespace dpcxx::runtime
