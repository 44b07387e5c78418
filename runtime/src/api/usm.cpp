#include "runtime/src/errors.hpp"
#include "runtime/src/platform/usm_registry.hpp"
#include "runtime/src/scheduler/memory_pool.hpp"
#include "runtime/src/scheduler/queue_state.hpp"

#include <sycl/ext/oneapi/experimental/copy_optimize.hpp>
#include <sycl/queue.hpp>
#include <sycl/usm.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>

using namespace dpcxx::runtime;

namespace sycl {
namespace {

void *allocateOn(DeviceState &device, const detail::usm_request &request, const context &owner) {
  device.throwIfLost();
  size_t size = 0;
  if (request.kind == usm::alloc::unknown ||
      (request.alignment && !std::has_single_bit(request.alignment)) ||
      __builtin_mul_overflow(request.count, request.element_size, &size) || size == 0 ||
      size > PTRDIFF_MAX)
    return nullptr;
  size_t alignment = std::max({request.alignment, request.element_alignment, UsmAlignment});
  void *memory = device.native.allocate(memoryKindOf(request.kind), size, alignment);
  if (!memory && MemoryPool::trimAll(MemoryPool::Trim::Everything))
    memory = device.native.allocate(memoryKindOf(request.kind), size, alignment);
  if (memory)
    registerAllocation(memory, {size, request.kind, &device, shared_state(owner)});
  return memory;
}

/// `queue` is null if the caller names none.
void release(void *memory, const QueueState *queue) {
  if (!memory)
    return;
  const auto allocation = unregisterAllocation(memory, UsmAllocation::Owner::Program);
  if (!allocation && findAllocation(memory, UsmAllocation::Owner::Pool))
    fail(errc::invalid, "sycl::free: memory from async_malloc goes back by async_free");
  if (!allocation)
    fail(errc::invalid, "sycl::free: the pointer is not the start of a live USM allocation");
  if (allocation->device->isLost())
    return;
  Device &device = allocation->device->native;
  if (queue && &queue->device == allocation->device)
    device.freeAfter(queue->timelines.streams(), memoryKindOf(allocation->kind), memory);
  else
    device.free(memoryKindOf(allocation->kind), memory);
}

} // namespace

void *detail::usm_allocate(const usm_request &request, const context &owner) {
  return allocateOn(allocatingDevice(state_of(owner), nullptr, usm::alloc::host), request, owner);
}

void *detail::usm_allocate(const usm_request &request, const device &target, const context &owner) {
  return allocateOn(allocatingDevice(state_of(owner), &state_of(target), request.kind), request,
                    owner);
}

void *detail::usm_allocate(const usm_request &request, const queue &source) {
  return usm_allocate(request, source.get_device(), source.get_context());
}

void free(void *memory, const context &) { release(memory, nullptr); }
void free(void *memory, const queue &user) { release(memory, &stateOf(user)); }

usm::alloc get_pointer_type(const void *address, const context &owner) {
  auto allocation = allocationContaining(address, state_of(owner));
  return allocation ? allocation->kind : usm::alloc::unknown;
}

device get_pointer_device(const void *address, const context &owner) {
  auto allocation = allocationContaining(address, state_of(owner));
  if (!allocation)
    fail(errc::invalid, "the pointer is not in a USM allocation of this context");
  return toSycl(allocation->kind == usm::alloc::host ? *state_of(owner).devices.front()
                                                     : *allocation->device);
}

namespace ext::oneapi::experimental {

// Memory that one device has pinned is pinned for all of its platform.
void prepare_for_device_copy(const void *address, size_t size, const context &owner) {
  DeviceState &device = *state_of(owner).devices.front();
  device.throwIfLost();
  device.native.pinHostMemory(address, size);
}

void release_from_device_copy(const void *address, const context &owner) {
  if (DeviceState &device = *state_of(owner).devices.front(); !device.isLost())
    device.native.unpinHostMemory(address);
}

void prepare_for_device_copy(const void *address, size_t size, const queue &user) {
  prepare_for_device_copy(address, size, user.get_context());
}

void release_from_device_copy(const void *address, const queue &user) {
  release_from_device_copy(address, user.get_context());
}

} // namespace ext::oneapi::experimental
} // namespace sycl
