#include "runtime/src/backends/gpu/pinned_memory.hpp"

#include "runtime/src/arithmetic.hpp"

#include <unistd.h>

#include <algorithm>

namespace dpcxx::runtime::gpu {

void PinnedMemory::pin(const void *address, size_t size) {
  const uintptr_t page = sysconf(_SC_PAGESIZE), first = uintptr_t(address);
  const uintptr_t begin = roundUp(first, page), end = (first + size) / page * page;
  if (begin >= end)
    return;
  hasPinned = true;
  const std::lock_guard lock(mutex);
  if (driver.pinMemory(reinterpret_cast<void *>(begin), end - begin, HostMemoryPortable) ==
      Status::Success)
    byEnd[end] = {begin, address};
}

void PinnedMemory::unpin(const void *address) {
  std::unique_lock lock(mutex);
  const auto found = byEnd.upper_bound(uintptr_t(address));
  if (found == byEnd.end() || found->second.owner != address)
    return;
  const auto [end, range] = *found;
  // Copies that are under way need the pages. Until they are unlocked, new ones are still cut.
  lock.unlock();
  driver.finishContext();
  driver.unpinMemory(reinterpret_cast<void *>(range.begin));
  lock.lock();
  byEnd.erase(end);
}

size_t PinnedMemory::uniformPrefix(const void *address, size_t size) {
  if (!hasPinned)
    return size;
  const std::lock_guard lock(mutex);
  const auto first = uintptr_t(address);
  const auto next = byEnd.upper_bound(first);
  if (next == byEnd.end())
    return size;
  return std::min(size, (first < next->second.begin ? next->second.begin : next->first) - first);
}

bool PinnedMemory::overlaps(const void *address, size_t size) {
  if (!hasPinned)
    return false;
  const std::lock_guard lock(mutex);
  const auto next = byEnd.upper_bound(uintptr_t(address));
  return next != byEnd.end() && next->second.begin < uintptr_t(address) + size;
}

} // namespace dpcxx::runtime::gpu
