#include "runtime/src/commands/command_group.hpp"
#include "runtime/src/scheduler/memory_pool.hpp"

#include <sycl/ext/oneapi/experimental/async_alloc/async_alloc.hpp>

#include <string>

using namespace dpcxx::runtime;

namespace sycl {
namespace {

using detail::command_target;
using ext::oneapi::experimental::memory_pool;
using Owner = UsmAllocation::Owner;

/// A pool of host memory is for a whole context, and any other for one device.
DeviceState &deviceOfPool(const ContextState &owner, const DeviceState *target, usm::alloc kind) {
  if (kind == usm::alloc::unknown || (kind == usm::alloc::host) == (target != nullptr))
    fail(errc::invalid, target ? "the memory pool of a device holds device or shared memory"
                               : "the memory pool of a context holds host memory");
  return allocatingDevice(owner, target, kind);
}

const DeviceState *unlessHost(const DeviceState &device, usm::alloc kind) {
  return kind == usm::alloc::host ? nullptr : &device;
}

std::shared_ptr<MemoryPool> defaultPool(const std::shared_ptr<ContextState> &owner,
                                        const DeviceState *target, usm::alloc kind) {
  return MemoryPool::defaultOf(owner, deviceOfPool(*owner, target, kind), kind);
}

std::shared_ptr<MemoryPool> newPool(const context &owner, const DeviceState *target,
                                    usm::alloc kind, const property_list &properties) {
  namespace settings = ext::oneapi::experimental::property::memory_pool;
  MemoryPool::Options options = {.isZeroed = properties.has_property<settings::zero_init>()};
  if (properties.has_property<settings::initial_threshold>())
    options.threshold = properties.get_property<settings::initial_threshold>().value;
  if (properties.has_property<settings::maximum_size>())
    options.maximumSize =
        std::min(options.maximumSize, properties.get_property<settings::maximum_size>().value);
  return MemoryPool::create(shared_state(owner), deviceOfPool(state_of(owner), target, kind), kind,
                            options);
}

std::exception_ptr outOfMemory(size_t size) {
  return std::make_exception_ptr(exception(
      errc::memory_allocation, "async_malloc cannot allocate " + std::to_string(size) + " bytes"));
}

/// The memory lasts as long as the node's command.
void *allocateInGraph(CommandGroup &group, size_t size, const MemoryPool &pool) {
  if (pool.kind != usm::alloc::device)
    fail(errc::invalid, "a command graph can allocate only device memory");
  std::shared_ptr<void> memory = allocateOwned(pool.device, pool.kind, size);
  void *const address = memory.get();
  if (!address)
    std::rethrow_exception(outOfMemory(size));
  registerAllocation(address, {size, pool.kind, &pool.device, group.queue.context, Owner::Graph});
  group.command.keptAlive = std::shared_ptr<void>(address, [memory](void *start) mutable {
    unregisterAllocation(start, Owner::Graph);
    memory.reset();
  });
  group.extras().allocation = {address, size, pool.isZeroed};
  return address;
}

void *allocate(CommandGroup &group, size_t size, const std::shared_ptr<MemoryPool> &pool) {
  QueueState &queue = group.queue;
  if (pool->context.lock() != queue.context ||
      (pool->kind != usm::alloc::host && &pool->device != &queue.device))
    fail(errc::invalid, "the memory pool belongs to another context or device than the queue");
  group.setAction<NoAction>(NodeType::async_malloc);
  if (size == 0)
    return nullptr;
  if (group.isRecorded())
    return allocateInGraph(group, size, *pool);

  MemoryPool::Grant grant = pool->take(size, queue, group.ordering.dependencies);
  if (!grant.address && MemoryPool::trimAll(MemoryPool::Trim::Everything))
    grant = pool->take(size, queue, group.ordering.dependencies);
  if (!grant.address) {
    queue.report(outOfMemory(size));
    return nullptr;
  }
  if (grant.freed)
    group.ordering.dependencies.push_back(std::move(grant.freed));
  if (grant.uncleanSize != 0)
    group.command.action.emplace<FillAction>(
        FillAction{{grant.address, std::nullopt}, std::string(1, 0), grant.uncleanSize});
  group.extras().onSubmitted = [](const EventPtr &) {};
  registerAllocation(grant.address,
                     {size, pool->kind, &pool->device, queue.context, Owner::Pool, pool});
  return grant.address;
}

void release(CommandGroup &group, void *address) {
  group.setAction<NoAction>(NodeType::async_free);
  if (!address)
    return;
  const bool isRecorded = group.isRecorded();
  if (!findAllocation(address, isRecorded ? Owner::Graph : Owner::Pool))
    fail(errc::invalid,
         isRecorded ? "async_free: the pointer is not from an async_malloc in a command graph"
                    : "async_free: the pointer is not a live allocation of a memory pool");
  if (!isRecorded)
    group.extras().onSubmitted = [address, &queue = group.queue](const EventPtr &freed) {
      if (const auto allocation = unregisterAllocation(address, Owner::Pool))
        allocation->pool->giveBack(address, freed, queue);
    };
}

} // namespace

memory_pool context::ext_oneapi_get_default_memory_pool(usm::alloc kind) const {
  return {detail::from_state, defaultPool(shared_state(*this), nullptr, kind)};
}

memory_pool context::ext_oneapi_get_default_memory_pool(const device &target,
                                                        usm::alloc kind) const {
  return {detail::from_state, defaultPool(shared_state(*this), &state_of(target), kind)};
}

namespace ext::oneapi::experimental {

memory_pool::memory_pool(const context &owner, usm::alloc kind, const property_list &properties)
    : handle(sycl::detail::from_state, newPool(owner, nullptr, kind, properties)) {}

memory_pool::memory_pool(const context &owner, const device &target, usm::alloc kind,
                         const property_list &properties)
    : handle(sycl::detail::from_state, newPool(owner, &state_of(target), kind, properties)) {}

memory_pool::memory_pool(const queue &user, usm::alloc kind, const property_list &properties)
    : handle(
          sycl::detail::from_state,
          newPool(user.get_context(), unlessHost(stateOf(user).device, kind), kind, properties)) {}

context memory_pool::get_context() const { return toSycl(state_of(*this).context.lock()); }
device memory_pool::get_device() const { return toSycl(state_of(*this).device); }
usm::alloc memory_pool::get_alloc_kind() const { return state_of(*this).kind; }
size_t memory_pool::get_threshold() const { return state_of(*this).threshold(); }
size_t memory_pool::get_reserved_size_current() const { return state_of(*this).reservedSize(); }
size_t memory_pool::get_used_size_current() const { return state_of(*this).usedSize(); }
void memory_pool::increase_threshold_to(size_t size) { state_of(*this).raiseThreshold(size); }

void *async_malloc(command_target target, usm::alloc kind, size_t size) {
  void *address = nullptr;
  target.record([&](handler &recording) {
    CommandGroup &group = group_of(recording);
    address = allocate(
        group, size, defaultPool(group.queue.context, unlessHost(group.queue.device, kind), kind));
  });
  return address;
}

void *async_malloc_from_pool(command_target target, size_t size, const memory_pool &pool) {
  void *address = nullptr;
  target.record(
      [&](handler &group) { address = allocate(group_of(group), size, shared_state(pool)); });
  return address;
}

void async_free(command_target target, void *address) {
  target.record([&](handler &group) { release(group_of(group), address); });
}

} // namespace ext::oneapi::experimental
} // namespace sycl
