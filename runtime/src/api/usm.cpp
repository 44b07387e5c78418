#include "runtime/src/errors.hpp"
#include "runtime/src/platform/fork.hpp"
#include "runtime/src/scheduler/queue_state.hpp"
#include "runtime/src/scheduler/timeline.hpp"

#include <sycl/queue.hpp>
#include <sycl/usm.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>

using namespace dpcxx::runtime;

namespace sycl {
namespace {

/// Holds the largest `vec`, and keeps allocations from sharing a cache line.
constexpr size_t DefaultAlignment = 128;

struct Allocation {
  size_t size;
  usm::alloc kind;
  DeviceState *device;
  std::shared_ptr<ContextState> context;
};

class Allocations {
public:
  void add(const void *start, Allocation allocation) {
    std::lock_guard lock(mutex);
    byStart.insert_or_assign(uintptr_t(start), std::move(allocation));
  }

  std::optional<Allocation> remove(const void *start) {
    std::lock_guard lock(mutex);
    auto node = byStart.extract(uintptr_t(start));
    return node ? std::optional(std::move(node.mapped())) : std::nullopt;
  }

  std::optional<Allocation> containing(const void *address, const ContextState &context) {
    std::lock_guard lock(mutex);
    auto next = byStart.upper_bound(uintptr_t(address));
    if (next == byStart.begin())
      return std::nullopt;
    const auto &[start, allocation] = *std::prev(next);
    if (uintptr_t(address) - start >= allocation.size || allocation.context.get() != &context)
      return std::nullopt;
    return allocation;
  }

private:
  ForkSafeMutex mutex;
  std::map<uintptr_t, Allocation> byStart;
} &allocations = *new Allocations;

MemoryKind memoryKindOf(usm::alloc kind) {
  return kind == usm::alloc::host     ? MemoryKind::Host
         : kind == usm::alloc::shared ? MemoryKind::Shared
                                      : MemoryKind::Device;
}

void *allocateOn(DeviceState &device, const detail::usm_request &request, const context &owner) {
  device.throwIfLost();
  size_t size = 0;
  if (request.kind == usm::alloc::unknown ||
      (request.alignment && !std::has_single_bit(request.alignment)) ||
      __builtin_mul_overflow(request.count, request.element_size, &size) || size == 0 ||
      size > PTRDIFF_MAX)
    return nullptr;
  size_t alignment = std::max({request.alignment, request.element_alignment, DefaultAlignment});
  void *memory = device.native.allocate(memoryKindOf(request.kind), size, alignment);
  if (memory)
    allocations.add(memory, {size, request.kind, &device, shared_state(owner)});
  return memory;
}

/// `queue` is null if the caller names none.
void release(void *memory, const QueueState *queue) {
  if (!memory)
    return;
  std::optional<Allocation> allocation = allocations.remove(memory);
  if (!allocation)
    fail(errc::invalid, "sycl::free: the pointer is not the start of a live USM allocation");
  if (allocation->device->isLost())
    return;
  Device &device = allocation->device->native;
  if (queue && &queue->device == allocation->device)
    device.freeAfter(*queue->timeline.stream, memoryKindOf(allocation->kind), memory);
  else
    device.free(memoryKindOf(allocation->kind), memory);
}

} // namespace

void *detail::usm_allocate(const usm_request &request, const context &owner) {
  for (DeviceState *each : state_of(owner).devices)
    if (each->has(aspect::usm_host_allocations))
      return allocateOn(*each, request, owner);
  fail(errc::feature_not_supported, "no device of the context supports host allocations");
}

void *detail::usm_allocate(const usm_request &request, const device &target, const context &owner) {
  const DeviceState &state = state_of(target);
  DeviceState *inContext = state_of(owner).find(state);
  if (request.kind == usm::alloc::host && !(inContext && state.has(aspect::usm_host_allocations)))
    return usm_allocate(request, owner);
  if (!inContext)
    fail(errc::invalid, "the device '" + state.properties.name + "' is not in the context");
  if (request.kind == usm::alloc::shared && !state.has(aspect::usm_shared_allocations))
    fail(errc::feature_not_supported,
         "the device '" + state.properties.name + "' does not support shared allocations");
  return allocateOn(*inContext, request, owner);
}

void *detail::usm_allocate(const usm_request &request, const queue &source) {
  return usm_allocate(request, source.get_device(), source.get_context());
}

void free(void *memory, const context &) { release(memory, nullptr); }
void free(void *memory, const queue &user) { release(memory, &stateOf(user)); }

usm::alloc get_pointer_type(const void *address, const context &owner) {
  auto allocation = allocations.containing(address, state_of(owner));
  return allocation ? allocation->kind : usm::alloc::unknown;
}

device get_pointer_device(const void *address, const context &owner) {
  auto allocation = allocations.containing(address, state_of(owner));
  if (!allocation)
    fail(errc::invalid, "the pointer is not in a USM allocation of this context");
  return toSycl(allocation->kind == usm::alloc::host ? *state_of(owner).devices.front()
                                                     : *allocation->device);
}

} // namespace sycl
