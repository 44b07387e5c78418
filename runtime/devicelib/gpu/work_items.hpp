// The ids and sizes of work-items. A sub-group is a warp or an aligned part of one.
// One file of a GPU's library includes this, and defines the functions that read the hardware.
#pragma once
// NOLINTBEGIN(misc-definitions-in-headers): a library includes this once.

#include "runtime/abi/gpu_kernel.hpp"

#include <sycl/detail/builtins.hpp>

using namespace dpcxx::builtin;

extern "C" {
// The lowering reads these from the kernel's `abi::GridPart`, for the axes 1 and 2.
uint32_t __dpcxx_gpu_first_group(int axis) DPCXX_PURE;
uint32_t __dpcxx_gpu_group_count(int axis) DPCXX_PURE;
/// See toolchains/device/gpu/sub_group_width.hpp.
uint32_t __dpcxx_gpu_sub_group_width() DPCXX_PURE;

/// The launch's dynamic shared memory.
extern __attribute__((address_space(3),
                      aligned(dpcxx::abi::SpillUnit))) char __dpcxx_gpu_local_memory[];
}

// Inlined at every level: the axis is nearly always a constant.
#pragma clang attribute push(__attribute__((always_inline)), apply_to = function)
namespace {

uint32_t localId(int axis);
uint32_t localSize(int axis);
/// Within this part of the grid.
uint32_t blockId(int axis);
uint32_t blocksAlongX();
uint32_t laneId();
uint32_t warpSize();

uint32_t pick(int axis, uint32_t x, uint32_t y, uint32_t z) {
  return axis == 0 ? x : axis == 1 ? y : z;
}

uint32_t groupId(int axis) {
  return pick(axis, blockId(0), blockId(1) + __dpcxx_gpu_first_group(1),
              blockId(2) + __dpcxx_gpu_first_group(2));
}

uint32_t workGroupSize() { return localSize(0) * localSize(1) * localSize(2); }
uint32_t linearId() { return (localId(2) * localSize(1) + localId(1)) * localSize(0) + localId(0); }

/// Of the kernel's sub-groups.
uint32_t width() { return __dpcxx_gpu_sub_group_width(); }
uint32_t firstLane() { return laneId() & -width(); }

} // namespace

extern "C" {

bool __dpcxx_target_has_independent_sub_groups() noexcept { return true; }
bool __dpcxx_target_loops_over_work_items() noexcept { return false; }

size_t __dpcxx_global_id(int axis) noexcept {
  return size_t{groupId(axis)} * localSize(axis) + localId(axis);
}
size_t __dpcxx_local_id(int axis) noexcept { return localId(axis); }
size_t __dpcxx_group_id(int axis) noexcept { return groupId(axis); }
size_t __dpcxx_local_size(int axis) noexcept { return localSize(axis); }
size_t __dpcxx_group_count(int axis) noexcept {
  return pick(axis, blocksAlongX(), __dpcxx_gpu_group_count(1), __dpcxx_gpu_group_count(2));
}
size_t __dpcxx_row_offset(size_t offset, size_t) noexcept { return offset; }

uint32_t __dpcxx_sub_group_id() noexcept { return linearId() / width(); }
uint32_t __dpcxx_sub_group_count() noexcept { return (workGroupSize() + width() - 1) / width(); }
uint32_t __dpcxx_sub_group_local_id() noexcept { return laneId() % width(); }
uint32_t __dpcxx_sub_group_size() noexcept {
  const uint32_t rest = workGroupSize() % width();
  return rest != 0 && __dpcxx_sub_group_id() == workGroupSize() / width() ? rest : width();
}
uint32_t __dpcxx_sub_group_max_size() noexcept { return width(); }

void __dpcxx_order_sub_group_memory() noexcept { __dpcxx_sub_group_barrier(); }

uint32_t __dpcxx_warp_size() noexcept { return warpSize(); }
uint32_t __dpcxx_warp_id() noexcept { return linearId() / warpSize(); }
uint32_t __dpcxx_warp_lane() noexcept { return laneId(); }

/// The vote of toolchains/device/gpu/tangles.hpp.
/// The lanes with the lowest `point` if the caller is one of them, and else 0. No point has a bit
/// above `highestBit`. Lanes that have returned take no part in a ballot.
uint64_t __dpcxx_warp_turn(uint32_t point, uint32_t highestBit) noexcept {
  uint64_t lanes = __dpcxx_warp_ballot(~uint64_t(0), true);
  for (uint32_t bit = highestBit; bit != 0; bit /= 2)
    if (const uint64_t lower = lanes & __dpcxx_warp_ballot(~uint64_t(0), (point & bit) == 0))
      lanes = lower;
  return lanes >> __dpcxx_warp_lane() & 1 ? lanes : 0;
}

uint64_t __dpcxx_fold_u64(Fold, AtomicOp, uint64_t) noexcept { __builtin_trap(); }
float __dpcxx_fold_f32(Fold, AtomicOp, float) noexcept { __builtin_trap(); }
double __dpcxx_fold_f64(Fold, AtomicOp, double) noexcept { __builtin_trap(); }

void *__dpcxx_local_memory() noexcept { return (void *)__dpcxx_gpu_local_memory; }
}
#pragma clang attribute pop
// NOLINTEND(misc-definitions-in-headers)
