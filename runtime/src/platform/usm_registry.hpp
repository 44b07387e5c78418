// The live USM allocations of all contexts.
#pragma once

#include "runtime/src/platform/platform_model.hpp"

#include <sycl/usm.hpp>

#include <memory>
#include <optional>

namespace dpcxx::runtime {

class MemoryPool;

/// Holds the largest `vec`, and keeps allocations from sharing a cache line.
inline constexpr size_t UsmAlignment = 128;

struct UsmAllocation {
  /// Who frees it: `sycl::free`, `async_free`, or the destructor of a command graph.
  enum class Owner { Program, Pool, Graph };

  size_t size;
  sycl::usm::alloc kind;
  DeviceState *device;
  std::shared_ptr<ContextState> context;
  Owner owner = Owner::Program;
  std::shared_ptr<MemoryPool> pool = {};
};

MemoryKind memoryKindOf(sycl::usm::alloc);
/// The device of the context that makes an allocation of this kind; `wanted` may be null for host
/// memory. Throws if there is none.
DeviceState &allocatingDevice(const ContextState &, const DeviceState *wanted, sycl::usm::alloc);

void registerAllocation(const void *start, UsmAllocation);
/// These find nothing unless the allocation starts at the address, and has that owner.
std::optional<UsmAllocation> findAllocation(const void *start, UsmAllocation::Owner);
std::optional<UsmAllocation> unregisterAllocation(const void *start, UsmAllocation::Owner);
std::optional<UsmAllocation> allocationContaining(const void *address, const ContextState &);

} // namespace dpcxx::runtime
