// Ordinary host memory that is page-locked for fast copies. The driver refuses a copy that is only
// partly in such memory, so copies are cut at its ends. Only whole pages are locked, which leaves
// no doubt about the bytes next to them.
#pragma once

#include "runtime/src/backends/gpu/driver.hpp"

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>

namespace dpcxx::runtime::gpu {

class PinnedMemory {
public:
  explicit PinnedMemory(const Driver &driver) : driver(driver) {}

  // These are hints, and need a context.
  void pin(const void *address, size_t size);
  void unpin(const void *address);

  /// How many of the bytes are, like the first, all in one pinned range or all in none.
  size_t uniformPrefix(const void *address, size_t size);
  bool overlaps(const void *address, size_t size);

private:
  struct Range {
    uintptr_t begin;
    /// The address that the program gave.
    const void *owner;
  };

  const Driver &driver;
  /// Spares most programs the lock.
  std::atomic<bool> hasPinned = false;
  std::mutex mutex;
  std::map<uintptr_t, Range> byEnd;
};

} // namespace dpcxx::runtime::gpu
