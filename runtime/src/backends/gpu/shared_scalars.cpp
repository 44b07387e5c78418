#include "runtime/src/backends/gpu/shared_scalars.hpp"

#include <cstring>

namespace dpcxx::runtime::gpu {

bool SharedScalars::wants(size_t size) const {
  // The limit on pages keeps the nodes of a linked structure from getting one each.
  constexpr size_t MaxSize = 64, MaxPages = 64;
  return size <= MaxSize && count < MaxPages;
}

void SharedScalars::add(void *page) {
  const std::lock_guard lock(mutex);
  pages.emplace(reinterpret_cast<uintptr_t>(page), Use::None);
  count = pages.size();
}

void SharedScalars::remove(void *address) {
  const std::lock_guard lock(mutex);
  // The driver may give the page to another allocation.
  if (const auto page = pages.extract(reinterpret_cast<uintptr_t>(address));
      page && page.mapped() == Use::Result)
    advise(page.key(), false);
  count = pages.size();
}

void SharedScalars::observe(const Launch &launch) {
  if (count == 0)
    return;
  const std::lock_guard lock(mutex);
  const size_t size = launch.closure.size();
  for (size_t offset = 0; offset + sizeof(uintptr_t) <= size; offset += sizeof(uintptr_t)) {
    uintptr_t word = 0;
    std::memcpy(&word, &launch.closure[offset], sizeof word);
    const auto page = pages.find(word / PageSize * PageSize);
    if (page == pages.end() || page->second == Use::Other)
      continue;
    const Use use = offset + launch.resultsSize >= size ? Use::Result : Use::Other;
    if ((use == Use::Result) != (page->second == Use::Result))
      advise(page->first, use == Use::Result);
    page->second = use;
  }
}

void SharedScalars::advise(uintptr_t page, bool stayOnHost) const {
  using enum Advice;
  // Only hints, which the driver refuses on some systems.
  const auto *address = reinterpret_cast<const void *>(page);
  driver.advise(address, PageSize, stayOnHost ? SetPreferredLocation : UnsetPreferredLocation,
                HostDevice);
  driver.advise(address, PageSize, stayOnHost ? SetAccessedBy : UnsetAccessedBy, device);
}

} // namespace dpcxx::runtime::gpu
