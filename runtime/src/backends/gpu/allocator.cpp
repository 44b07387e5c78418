#include "runtime/src/backends/gpu/allocator.hpp"

#include "runtime/src/arithmetic.hpp"

#include <algorithm>
#include <bit>
#include <cassert>
#include <chrono>
#include <thread>
#include <utility>

namespace dpcxx::runtime::gpu {

/// After a fault nothing runs any more, and waiting for the kernel reports it.
static bool isBusy(const Allocator::User *user) {
  const Context::Scope scope(user->context);
  return user->context.driver.queryStream(user->stream) == Status::NotReady;
}

static bool areReached(const std::vector<std::shared_ptr<Event>> &events) {
  return std::ranges::none_of(events, &Event::isPending);
}

/// Adds up to an eighth, so that a retired block fits the slightly larger allocations that follow.
static size_t roundUpToSizeClass(size_t size) {
  const size_t step = std::max<size_t>(std::bit_floor(size) / 8, 1);
  return roundUp(size, step);
}

void Allocator::add(User &user) {
  const std::lock_guard lock(mutex);
  users.push_back(&user);
}

void Allocator::remove(User &user) {
  const std::lock_guard lock(mutex);
  std::erase(users, &user);
}

auto Allocator::reuse(MemoryKind kind, size_t size) -> std::optional<Block> {
  const std::lock_guard lock(mutex);
  const auto found = std::ranges::find_if(retired, [&](const Retired &each) {
    return each.block.kind == kind && size <= each.block.size && each.block.size / 2 <= size &&
           areReached(each.lastUses);
  });
  if (found == retired.end())
    return std::nullopt;
  const Block block = found->block;
  retired.erase(found);
  hasRetired = !retired.empty();
  return block;
}

auto Allocator::takeFromDriver(MemoryKind kind, size_t size) -> std::optional<Block> {
  void *start = nullptr;
  const Status status =
      kind == MemoryKind::Device ? driver.allocateDevice(&start, size)
      : kind == MemoryKind::Shared
          ? driver.allocateManaged(&start, size, MemoryAttachGlobal)
          : driver.allocateHost(&start, size, HostMemoryPortable | HostMemoryMapped);
  if (status == Status::OutOfMemory || status == Status::InvalidValue)
    return std::nullopt;
  driver.require(status, "allocate memory");
  return Block{start, size, kind};
}

void *Allocator::allocate(MemoryKind kind, size_t size, size_t alignment) {
  const bool isScalar = kind == MemoryKind::Shared && sharedScalars.wants(size);
  if (isScalar)
    size = alignment = std::max(alignment, SharedScalars::PageSize);
  constexpr size_t DriverAlignment = 256;
  const size_t padding = alignment > DriverAlignment ? alignment : 0;
  if (padding > PTRDIFF_MAX || size > PTRDIFF_MAX - padding)
    return nullptr;
  const size_t total = std::max<size_t>(size + padding, 1);

  const Context::Scope scope(context);
  trim();
  std::optional<Block> block = reuse(kind, total);
  const bool holdsMemory = hasRetired;
  if (!block)
    block = takeFromDriver(kind, holdsMemory ? roundUpToSizeClass(total) : total);
  if (!block && holdsMemory) {
    std::unique_lock lock(mutex);
    const std::vector<Retired> all = std::exchange(retired, {});
    hasRetired = false;
    lock.unlock();
    release(all);
    block = takeFromDriver(kind, total);
  }
  if (!block)
    return nullptr;

  void *address = block->start;
  size_t room = block->size;
  if (padding != 0)
    std::align(alignment, size, address, room);
  if (isScalar)
    sharedScalars.add(address);
  const std::lock_guard lock(mutex);
  block->number = ++allocationCount;
  live.emplace(address, *block);
  return address;
}

void Allocator::free(void *address, std::optional<std::span<Stream *const>> awaited) {
  const Context::Scope scope(context);
  sharedScalars.remove(address);
  std::unique_lock lock(mutex);
  const auto entry = live.extract(address);
  assert(entry && "the runtime frees only what it has allocated");
  Retired freed = {entry.mapped(), {}};
  for (const User *user : users) {
    if ((user->lastWork < freed.block.number && !user->isExposed) || !isBusy(user))
      continue;
    const Context::Scope usersScope(user->context);
    try {
      freed.lastUses.push_back(std::make_shared<Event>(user->context, user->stream, false));
      if (!awaited || std::ranges::count(*awaited, &user->owner) != 0)
        freed.overdue.push_back(freed.lastUses.back());
    } catch (const sycl::exception &) {
      // Destructors free memory. Without an event, only a wait for the whole stream is safe.
      user->context.driver.finishStream(user->stream);
    }
  }
  const bool hasGivenUp =
      std::ranges::any_of(retired, [](const Retired &each) { return !areReached(each.overdue); });
  lock.unlock();

  // SYCL promises no wait, so a kernel may be waiting for what this thread does next. Such a kernel
  // delays only the first free.
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(hasGivenUp ? 0 : 1);
  while (!areReached(freed.overdue) && std::chrono::steady_clock::now() < deadline)
    std::this_thread::yield();
  retire(std::move(freed));
}

void Allocator::freeUnused(void *address) {
  const Context::Scope scope(context);
  sharedScalars.remove(address);
  std::unique_lock lock(mutex);
  const auto entry = live.extract(address);
  assert(entry && "the runtime frees only what it has allocated");
  lock.unlock();
  retire({entry.mapped(), {}});
}

void Allocator::retire(Retired freed) {
  std::unique_lock lock(mutex);
  retired.push_back(std::move(freed));
  hasRetired = true;
  lock.unlock();
  trim();
}

static bool hasWork(const Context &context, const std::vector<Allocator::User *> &users) {
  return std::ranges::any_of(users, [&](const Allocator::User *user) {
    return &user->context == &context && isBusy(user);
  });
}

bool Allocator::isIdle(const Context &context) {
  const std::lock_guard lock(mutex);
  return !hasWork(context, users);
}

void Allocator::trim() {
  if (!hasRetired)
    return;
  const Context::Scope scope(context);
  std::unique_lock lock(mutex);
  if (hasWork(context, users))
    return;
  std::vector<Retired> unused;
  for (Retired &each : std::exchange(retired, {}))
    (areReached(each.lastUses) ? unused : retired).push_back(std::move(each));
  hasRetired = !retired.empty();
  lock.unlock();
  if (!unused.empty())
    release(unused);
}

void Allocator::release(const std::vector<Retired> &blocks) {
  // The driver's own wait in a free is not promised. These calls fail only after a fault.
  driver.finishContext();
  for (const Retired &each : blocks) {
    for (const auto &use : each.lastUses) {
      const Context::Scope scope(use->context);
      use->context.driver.waitForEvent(use->handle);
    }
    (each.block.kind == MemoryKind::Host ? driver.freeHost : driver.freeDevice)(each.block.start);
  }
}

} // namespace dpcxx::runtime::gpu
