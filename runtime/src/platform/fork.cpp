#include "runtime/src/platform/fork.hpp"

#include "runtime/src/errors.hpp"

#include <pthread.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <memory>

namespace dpcxx::runtime {
namespace {

struct Entry {
  std::mutex &mutex;
  Entry *next;
};

constexpr size_t RankCount = size_t(LockRank::Innermost) + 1;

// A list grows only as the library is loaded or under a lock of an earlier rank, so it is final by
// the time that `lockAll` comes to it.
constinit std::atomic<Entry *> byRank[RankCount];

void lockAll() {
  for (const auto &first : byRank)
    for (Entry *entry = first; entry; entry = entry->next)
      entry->mutex.lock();
}

void unlockAll() {
  for (size_t rank = RankCount; rank-- > 0;)
    for (Entry *entry = byRank[rank]; entry; entry = entry->next)
      entry->mutex.unlock();
}

/// The state of all `ObjectMutex`es, their own members included.
struct ObjectLocks {
  ForkSafeMutex mutex;
  std::condition_variable changed;
  unsigned held = 0, forks = 0;
  /// How many forks have led to this process.
  unsigned generation = 0;
} &objects = *new ObjectLocks;
thread_local unsigned heldByThread = 0;

void prepareFork() {
  std::unique_lock<std::mutex> lock(objects.mutex);
  ++objects.forks;
  objects.changed.wait_for(lock, std::chrono::seconds(1),
                           [] { return objects.held == heldByThread; });
  lock.unlock();
  lockAll();
}

void resumeParent() {
  --objects.forks;
  objects.changed.notify_all();
  unlockAll();
}

void startChild() {
  // The old one counts waiters that do not exist here.
  std::construct_at(&objects.changed);
  objects.held = heldByThread;
  objects.forks = 0;
  ++objects.generation;
  unlockAll();
}

[[gnu::constructor]] void watchForks() { pthread_atfork(prepareFork, resumeParent, startChild); }

} // namespace

void holdAcrossFork(std::mutex &mutex, LockRank rank) {
  std::atomic<Entry *> &first = byRank[size_t(rank)];
  first = new Entry{mutex, first};
}

bool ObjectMutex::take() {
  // A thread that holds one may need another before it can let go.
  if (heldIn || (objects.forks != 0 && heldByThread == 0))
    return false;
  heldIn = objects.generation;
  ++objects.held;
  ++heldByThread;
  return true;
}

void ObjectMutex::lock() {
  std::unique_lock<std::mutex> lock(objects.mutex);
  if (heldIn && heldIn != objects.generation)
    fail(sycl::errc::runtime,
         "another thread was using the memory pool or command graph as the parent process forked");
  objects.changed.wait(lock, [this] { return take(); });
}

bool ObjectMutex::try_lock() {
  const std::lock_guard lock(objects.mutex);
  return take();
}

void ObjectMutex::unlock() {
  const std::lock_guard lock(objects.mutex);
  heldIn.reset();
  --objects.held;
  --heldByThread;
  objects.changed.notify_all();
}

} // namespace dpcxx::runtime
