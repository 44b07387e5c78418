#include "driver/library/published.hpp"
#include "driver/run/cache.hpp"

#include <dpcxx/tools.hpp>

namespace dpcxx {

static driver::CacheUsage usageAfter(llvm::function_ref<void(const Cache &)> change) {
  llvm::Expected<Cache> cache = Cache::fromEnvironment();
  if (!cache)
    return {.diagnostics = published(cache.takeError())};
  if (cache->folder.empty())
    return {.diagnostics = published(
                llvm::createStringError("there is no cache folder; set DPCXX_CACHE_DIR"))};
  change(*cache);
  driver::CacheUsage usage{.folder = cache->folder, .limitBytes = cache->sizeLimit};
  for (const auto &[name, files, bytes] : cache->sections())
    usage.sections.push_back({name, files, bytes});
  return usage;
}

driver::CacheUsage driver::cacheUsage() {
  return usageAfter([](const Cache &) {});
}

driver::CacheUsage driver::clearCache() {
  return usageAfter([](const Cache &cache) { cache.clear(); });
}

} // namespace dpcxx
