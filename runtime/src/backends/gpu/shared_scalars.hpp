#pragma once

#include "runtime/src/backends/gpu/driver.hpp"

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>

namespace dpcxx::runtime::gpu {

/// Tiny shared allocations, each on a page of its own. One that kernels use only for the result of
/// a reduction stays in the host's memory: a single write across the bus is far cheaper than moving
/// the page there and back. Any other use by a kernel lets it migrate again, for good.
class SharedScalars {
public:
  static constexpr size_t PageSize = 4096;

  SharedScalars(const Driver &driver, int device) : driver(driver), device(device) {}

  /// Whether an allocation of this size should get a page, and be added.
  bool wants(size_t size) const;
  void add(void *page);
  void remove(void *address);
  /// Looks for the pages among the kernel's captures. The context must be current.
  void observe(const Launch &);

private:
  enum class Use { None, Result, Other };

  void advise(uintptr_t page, bool stayOnHost) const;

  const Driver &driver;
  const int device;
  std::mutex mutex;
  std::map<uintptr_t, Use> pages;
  /// The size of `pages`, which most launches read without a lock.
  std::atomic<size_t> count = 0;
};

} // namespace dpcxx::runtime::gpu
