#include "runtime/src/platform/fork.hpp"

#include <pthread.h>

#include <atomic>
#include <cstddef>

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

[[gnu::constructor]] void watchForks() { pthread_atfork(lockAll, unlockAll, unlockAll); }

} // namespace

void holdAcrossFork(std::mutex &mutex, LockRank rank) {
  std::atomic<Entry *> &first = byRank[size_t(rank)];
  first = new Entry{mutex, first};
}

} // namespace dpcxx::runtime
