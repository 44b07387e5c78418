#include "runtime/src/backends/cuda/pinned_memory.hpp"

#include "runtime/src/backends/cuda/driver_api.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>

namespace dpcxx::runtime::cuda {
namespace {

struct Range {
  uintptr_t begin;
  /// The address that the program gave.
  const void *owner;
};

struct Pinned {
  std::mutex mutex;
  std::map<uintptr_t, Range> byEnd;
} &pinned = *new Pinned;

/// Spares most programs the lock.
constinit std::atomic<bool> hasPinned = false;

} // namespace

void pinHostMemory(const void *address, size_t size) {
  const uintptr_t page = sysconf(_SC_PAGESIZE), first = uintptr_t(address);
  const uintptr_t begin = (first + page - 1) / page * page, end = (first + size) / page * page;
  if (begin >= end)
    return;
  hasPinned = true;
  const std::lock_guard lock(pinned.mutex);
  if (driver.pinMemory(reinterpret_cast<void *>(begin), end - begin, HostMemoryPortable) ==
      Status::Success)
    pinned.byEnd[end] = {begin, address};
}

void unpinHostMemory(const void *address) {
  std::unique_lock lock(pinned.mutex);
  const auto found = pinned.byEnd.upper_bound(uintptr_t(address));
  if (found == pinned.byEnd.end() || found->second.owner != address)
    return;
  const auto [end, range] = *found;
  // Copies that are under way need the pages. Until they are unlocked, new ones are still cut.
  lock.unlock();
  driver.finishContext();
  driver.unpinMemory(reinterpret_cast<void *>(range.begin));
  lock.lock();
  pinned.byEnd.erase(end);
}

size_t uniformPrefix(const void *address, size_t size) {
  if (!hasPinned)
    return size;
  const std::lock_guard lock(pinned.mutex);
  const auto first = uintptr_t(address);
  const auto next = pinned.byEnd.upper_bound(first);
  if (next == pinned.byEnd.end())
    return size;
  return std::min(size, (first < next->second.begin ? next->second.begin : next->first) - first);
}

bool touchesPinnedMemory(const void *address, size_t size) {
  if (!hasPinned)
    return false;
  const std::lock_guard lock(pinned.mutex);
  const auto next = pinned.byEnd.upper_bound(uintptr_t(address));
  return next != pinned.byEnd.end() && next->second.begin < uintptr_t(address) + size;
}

} // namespace dpcxx::runtime::cuda
