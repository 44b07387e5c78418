#include "runtime/src/platform/usm_registry.hpp"

#include "runtime/src/errors.hpp"
#include "runtime/src/platform/fork.hpp"

#include <cstdint>
#include <map>
#include <mutex>

namespace dpcxx::runtime {
namespace {

using sycl::aspect;
using sycl::usm::alloc;

struct Allocations {
  ForkSafeMutex mutex;
  std::map<uintptr_t, UsmAllocation> byStart;
} &allocations = *new Allocations;

} // namespace

MemoryKind memoryKindOf(alloc kind) {
  return kind == alloc::host     ? MemoryKind::Host
         : kind == alloc::shared ? MemoryKind::Shared
                                 : MemoryKind::Device;
}

DeviceState &allocatingDevice(const ContextState &context, const DeviceState *wanted, alloc kind) {
  DeviceState *const inContext = wanted ? context.find(*wanted) : nullptr;
  if (!wanted ||
      (kind == alloc::host && !(inContext && wanted->has(aspect::usm_host_allocations)))) {
    for (DeviceState *each : context.devices)
      if (each->has(aspect::usm_host_allocations))
        return *each;
    fail(sycl::errc::feature_not_supported, "no device of the context supports host allocations");
  }
  if (!inContext)
    fail(sycl::errc::invalid, "the device '" + wanted->properties.name + "' is not in the context");
  if (kind == alloc::shared && !wanted->has(aspect::usm_shared_allocations))
    fail(sycl::errc::feature_not_supported,
         "the device '" + wanted->properties.name + "' does not support shared allocations");
  return *inContext;
}

void registerAllocation(const void *start, UsmAllocation allocation) {
  const std::lock_guard lock(allocations.mutex);
  allocations.byStart.insert_or_assign(uintptr_t(start), std::move(allocation));
}

std::optional<UsmAllocation> findAllocation(const void *start, UsmAllocation::Owner owner) {
  const std::lock_guard lock(allocations.mutex);
  const auto found = allocations.byStart.find(uintptr_t(start));
  if (found == allocations.byStart.end() || found->second.owner != owner)
    return std::nullopt;
  return found->second;
}

std::optional<UsmAllocation> unregisterAllocation(const void *start, UsmAllocation::Owner owner) {
  const std::lock_guard lock(allocations.mutex);
  const auto found = allocations.byStart.find(uintptr_t(start));
  if (found == allocations.byStart.end() || found->second.owner != owner)
    return std::nullopt;
  return std::move(allocations.byStart.extract(found).mapped());
}

std::optional<UsmAllocation> allocationContaining(const void *address,
                                                  const ContextState &context) {
  const std::lock_guard lock(allocations.mutex);
  const auto next = allocations.byStart.upper_bound(uintptr_t(address));
  if (next == allocations.byStart.begin())
    return std::nullopt;
  const auto &[start, allocation] = *std::prev(next);
  if (uintptr_t(address) - start >= allocation.size || allocation.context.get() != &context)
    return std::nullopt;
  return allocation;
}

} // namespace dpcxx::runtime
