// Functions that both SPIR-V engines turn into the instruction or built-in of the same name.
#pragma once

#include <sycl/detail/builtins.hpp>

namespace spv {

enum Scope : int { CrossDevice, Device, Workgroup, Subgroup };

enum Semantics : int {
  Relaxed = 0,
  Acquire = 0x2,
  Release = 0x4,
  AcquireRelease = 0x8,
  SequentiallyConsistent = 0x10,
  LocalAndGlobalMemory = 0x300,
};

using Ballot = uint32_t __attribute__((ext_vector_type(4)));

} // namespace spv

size_t __spirv_BuiltInGlobalInvocationId(int axis) DPCXX_PURE;
size_t __spirv_BuiltInLocalInvocationId(int axis) DPCXX_PURE;
size_t __spirv_BuiltInWorkgroupId(int axis) DPCXX_PURE;
size_t __spirv_BuiltInWorkgroupSize(int axis) DPCXX_PURE;
size_t __spirv_BuiltInNumWorkgroups(int axis) DPCXX_PURE;
uint32_t __spirv_BuiltInSubgroupId() DPCXX_PURE;
uint32_t __spirv_BuiltInNumSubgroups() DPCXX_PURE;
uint32_t __spirv_BuiltInSubgroupLocalInvocationId() DPCXX_PURE;
uint32_t __spirv_BuiltInSubgroupSize() DPCXX_PURE;
uint32_t __spirv_BuiltInSubgroupMaxSize() DPCXX_PURE;

int __spirv_SpecConstant(int id, int defaultValue) DPCXX_PURE;
uint64_t __spirv_ReadClockKHR(int scope) noexcept;

void __spirv_ControlBarrier(int executionScope, int memoryScope, int semantics) DPCXX_COLLECTIVE;
void __spirv_MemoryBarrier(int scope, int semantics) noexcept;
uint32_t __spirv_GroupNonUniformShuffle(int scope, uint32_t value, uint32_t id) DPCXX_COLLECTIVE;
spv::Ballot __spirv_GroupNonUniformBallot(int scope, bool predicate) DPCXX_COLLECTIVE;
