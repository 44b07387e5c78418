#include "runtime/src/scheduler/memory_pool.hpp"

#include "runtime/src/scheduler/queue_state.hpp"

#include <algorithm>
#include <atomic>
#include <cassert>
#include <vector>

namespace dpcxx::runtime {
namespace {

using DefaultPools =
    std::map<std::pair<DeviceState *, sycl::usm::alloc>, std::shared_ptr<MemoryPool>>;

struct Pools {
  /// Guards the contexts' default pools too.
  ForkSafeMutex mutex;
  std::vector<std::weak_ptr<MemoryPool>> all;
} &pools = *new Pools;

/// Some pool may have more than its threshold, and a block that it could give up.
constinit std::atomic<bool> mayHaveExcess = false;

/// After a fault nothing runs any more.
bool hasEnded(Event &event) try { return event.isComplete(); } catch (const sycl::exception &) {
  return true;
}

} // namespace

std::shared_ptr<void> allocateOwned(DeviceState &device, sycl::usm::alloc kind, size_t size) {
  device.throwIfLost();
  void *const address =
      size > PTRDIFF_MAX ? nullptr : device.native.allocate(memoryKindOf(kind), size, UsmAlignment);
  if (!address)
    return nullptr;
  return {address, [&device, kind, lease = device.lease.lock()](void *unused) {
            device.freeUnused(unused, memoryKindOf(kind));
          }};
}

MemoryPool::MemoryPool(const std::shared_ptr<ContextState> &context, DeviceState &device,
                       sycl::usm::alloc kind, Options options)
    : context(context), device(device), kind(kind), isZeroed(options.isZeroed),
      maximumSize(options.maximumSize), keptSize(options.threshold) {}

MemoryPool::~MemoryPool() {
  assert(live.empty() && "an allocation keeps its pool alive");
  for (auto &[size, block] : spare)
    keepUntil(block.freed, std::move(block.memory));
}

/// Needs the lock of all pools.
std::shared_ptr<MemoryPool> MemoryPool::open(const std::shared_ptr<ContextState> &context,
                                             DeviceState &device, sycl::usm::alloc kind,
                                             Options options) {
  std::shared_ptr<MemoryPool> pool(new MemoryPool(context, device, kind, options));
  std::erase_if(pools.all, std::mem_fn(&std::weak_ptr<MemoryPool>::expired));
  pools.all.push_back(pool);
  return pool;
}

// A context owns its default pools, so no pool owns its context. The pointers that are handed out
// own both.
std::shared_ptr<MemoryPool> MemoryPool::create(const std::shared_ptr<ContextState> &context,
                                               DeviceState &device, sycl::usm::alloc kind,
                                               Options options) {
  const std::lock_guard lock(pools.mutex);
  const auto pool = open(context, device, kind, options);
  return {std::make_shared<std::pair<std::shared_ptr<void>, std::shared_ptr<void>>>(context, pool),
          pool.get()};
}

std::shared_ptr<MemoryPool> MemoryPool::defaultOf(const std::shared_ptr<ContextState> &context,
                                                  DeviceState &device, sycl::usm::alloc kind) {
  const std::lock_guard lock(pools.mutex);
  if (!context->memoryPools)
    context->memoryPools = std::make_shared<DefaultPools>();
  auto &pool = (*static_cast<DefaultPools *>(context->memoryPools.get()))[{&device, kind}];
  if (!pool)
    pool = open(context, device, kind, {});
  return {context, pool.get()};
}

auto MemoryPool::reuse(size_t size, size_t largest, const std::function<bool(const Block &)> &isFit)
    -> Grant {
  // Looking further for each of many blocks would take quadratic time.
  constexpr int MostTries = 16;
  auto each = spare.lower_bound(size);
  for (int tries = 0; tries < MostTries && each != spare.end() && each->first <= largest;
       ++tries, ++each)
    if (isFit(each->second)) {
      Block block = std::move(spare.extract(each).mapped());
      Grant grant = {block.memory.get(), std::move(block.freed)};
      live.emplace(grant.address, std::move(block));
      return grant;
    }
  return {};
}

auto MemoryPool::grow(size_t size) -> Grant {
  std::shared_ptr<void> memory =
      size > maximumSize - reserved ? nullptr : allocateOwned(device, kind, size);
  if (!memory)
    return {};
  void *const address = memory.get();
  live.emplace(address, Block{std::move(memory), size});
  reserved += size;
  return {address, nullptr, isZeroed ? size : 0};
}

auto MemoryPool::take(size_t size, const QueueState &queue, std::span<const EventPtr> dependencies)
    -> Grant {
  const std::lock_guard lock(mutex);
  if (size > maximumSize)
    return {};
  Grant grant = reuse(size, 2 * size, [&](const Block &block) {
    return (queue.isInOrder && block.freedIn == &queue) ||
           std::ranges::count(dependencies, block.freed) != 0 || hasEnded(*block.freed);
  });
  if (!grant.address)
    grant = grow(size);
  if (!grant.address)
    grant = reuse(size, SIZE_MAX, [](const Block &) { return true; });
  if (!grant.address && !spare.empty()) {
    // Only blocks that are too small are left. Their room is needed as soon as they have it.
    for (const auto &[blockSize, block] : spare)
      if (block.freed->isResolved())
        block.freed->wait();
    trimTo(0);
    grant = grow(size);
  }
  return grant;
}

void MemoryPool::giveBack(void *address, EventPtr freed, const QueueState &queue) {
  const std::lock_guard lock(mutex);
  Block block = std::move(live.extract(address).mapped());
  block.freed = std::move(freed);
  block.freedIn = &queue;
  spare.emplace(block.size, std::move(block));
  if (reserved > keptSize)
    mayHaveExcess = true;
}

bool MemoryPool::trimTo(size_t wanted) {
  const size_t before = reserved;
  for (auto each = spare.begin(); each != spare.end() && reserved > wanted;) {
    if (reserved - each->first < wanted)
      break;
    if (!hasEnded(*each->second.freed)) {
      mayHaveExcess = true;
      ++each;
      continue;
    }
    reserved -= each->first;
    each = spare.erase(each);
  }
  return reserved != before;
}

bool MemoryPool::trimAll(Trim trim) {
  if (trim == Trim::ToThreshold &&
      !(mayHaveExcess.load(std::memory_order_relaxed) && mayHaveExcess.exchange(false)))
    return false;
  std::unique_lock listLock(pools.mutex);
  const std::vector<std::weak_ptr<MemoryPool>> all = pools.all;
  listLock.unlock();
  bool hasTrimmed = false;
  for (const auto &each : all) {
    const auto pool = each.lock();
    if (!pool)
      continue;
    // Whoever has the pool may be waiting for a device.
    if (const std::unique_lock lock(pool->mutex, std::try_to_lock); lock)
      hasTrimmed |= pool->trimTo(trim == Trim::Everything ? 0 : pool->keptSize);
    else
      mayHaveExcess = true;
  }
  return hasTrimmed;
}

size_t MemoryPool::threshold() {
  const std::lock_guard lock(mutex);
  return keptSize;
}

void MemoryPool::raiseThreshold(size_t size) {
  const std::lock_guard lock(mutex);
  keptSize = std::max(keptSize, size);
}

size_t MemoryPool::reservedSize() {
  const std::lock_guard lock(mutex);
  return reserved;
}

size_t MemoryPool::usedSize() {
  const std::lock_guard lock(mutex);
  size_t used = reserved;
  for (const auto &[size, block] : spare)
    if (hasEnded(*block.freed))
      used -= size;
  return used;
}

} // namespace dpcxx::runtime
