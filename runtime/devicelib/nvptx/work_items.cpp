// Ids, barriers, shuffles, address spaces and clocks. A sub-group is a warp or an aligned part of
// one.
#include "runtime/devicelib/nvptx/settings.hpp"

#include <sycl/detail/builtins.hpp>

using namespace dpcxx::builtin;

// Clang's built-ins for these need sm_80, and this library is for every architecture.
uint32_t addInWarp(uint32_t, uint32_t lanes) noexcept __asm__("llvm.nvvm.redux.sync.add");
uint32_t andInWarp(uint32_t, uint32_t lanes) noexcept __asm__("llvm.nvvm.redux.sync.and");
uint32_t orInWarp(uint32_t, uint32_t lanes) noexcept __asm__("llvm.nvvm.redux.sync.or");
uint32_t xorInWarp(uint32_t, uint32_t lanes) noexcept __asm__("llvm.nvvm.redux.sync.xor");
uint32_t minInWarp(uint32_t, uint32_t lanes) noexcept __asm__("llvm.nvvm.redux.sync.min");
uint32_t maxInWarp(uint32_t, uint32_t lanes) noexcept __asm__("llvm.nvvm.redux.sync.max");
uint32_t uminInWarp(uint32_t, uint32_t lanes) noexcept __asm__("llvm.nvvm.redux.sync.umin");
uint32_t umaxInWarp(uint32_t, uint32_t lanes) noexcept __asm__("llvm.nvvm.redux.sync.umax");

extern "C" {
// The step `ptx` reads these from the kernel's `abi::GridPart`, for the axes 1 and 2.
uint32_t __dpcxx_nvptx_first_group(int axis) DPCXX_PURE;
uint32_t __dpcxx_nvptx_group_count(int axis) DPCXX_PURE;
/// See toolchains/targets/nvptx/passes/sub_group_width.hpp.
uint32_t __dpcxx_nvptx_sub_group_width() DPCXX_PURE;
/// See toolchains/targets/nvptx/passes/narrow_arithmetic.hpp.
uint32_t __dpcxx_nvptx_small(uint32_t) DPCXX_PURE;

/// CUDA's dynamic shared memory.
extern __attribute__((address_space(3), aligned(128))) char __dpcxx_nvptx_local_memory[];
}

namespace {

[[gnu::always_inline]] uint32_t width() { return __dpcxx_nvptx_sub_group_width(); }

[[gnu::always_inline]] uint32_t firstLane() { return __nvvm_read_ptx_sreg_laneid() & -width(); }

/// Lanes that have exited or were never launched do not count, so this suits partial ones too.
[[gnu::always_inline]] uint32_t subGroupLanes() {
  return ~0U >> (WarpSize - width()) << firstLane();
}

/// Within aligned parts of the warp that have `size` lanes each.
[[gnu::always_inline]] uint32_t shuffleAmong(uint32_t members, uint32_t size, Shuffle kind,
                                             uint32_t value, uint32_t operand) {
  constexpr uint32_t LastLane = WarpSize - 1;
  const uint32_t parts = (WarpSize - size) << 8;
  switch (kind) {
  case Shuffle::Index:
    return __nvvm_shfl_sync_idx_i32(members, value, operand, parts | LastLane);
  case Shuffle::Up:
    return __nvvm_shfl_sync_up_i32(members, value, operand, parts);
  case Shuffle::Down:
    return __nvvm_shfl_sync_down_i32(members, value, operand, parts | LastLane);
  case Shuffle::Xor:
    return __nvvm_shfl_sync_bfly_i32(members, value, operand, parts | LastLane);
  }
  __builtin_unreachable();
}

[[gnu::always_inline]] uint32_t pick(int axis, uint32_t x, uint32_t y, uint32_t z) {
  return axis == 0 ? x : axis == 1 ? y : z;
}

[[gnu::always_inline]] uint32_t localId(int axis) {
  return pick(axis, __nvvm_read_ptx_sreg_tid_x(), __nvvm_read_ptx_sreg_tid_y(),
              __nvvm_read_ptx_sreg_tid_z());
}

[[gnu::always_inline]] uint32_t localSize(int axis) {
  return pick(axis, __nvvm_read_ptx_sreg_ntid_x(), __nvvm_read_ptx_sreg_ntid_y(),
              __nvvm_read_ptx_sreg_ntid_z());
}

[[gnu::always_inline]] uint32_t groupId(int axis) {
  return pick(axis, __nvvm_read_ptx_sreg_ctaid_x(),
              __nvvm_read_ptx_sreg_ctaid_y() + __dpcxx_nvptx_first_group(1),
              __nvvm_read_ptx_sreg_ctaid_z() + __dpcxx_nvptx_first_group(2));
}

[[gnu::always_inline]] uint32_t workGroupSize() {
  return localSize(0) * localSize(1) * localSize(2);
}

[[gnu::always_inline]] uint32_t linearId() {
  return (localId(2) * localSize(1) + localId(1)) * localSize(0) + localId(0);
}

template <typename T> [[gnu::always_inline]] void storeAsBytes(void *to, T value) {
  __builtin_memcpy(static_cast<T *>(to), &value, sizeof value);
}

} // namespace

// Inlined at every level: the axis is nearly always a constant.
#pragma clang attribute push(__attribute__((always_inline)), apply_to = function)
extern "C" {

bool __dpcxx_target_has_independent_sub_groups() noexcept { return true; }
bool __dpcxx_target_loops_over_work_items() noexcept { return false; }
bool __dpcxx_target_has_read_only_cache() noexcept { return true; }

size_t __dpcxx_global_id(int axis) noexcept {
  return size_t{groupId(axis)} * localSize(axis) + localId(axis);
}
size_t __dpcxx_local_id(int axis) noexcept { return localId(axis); }
size_t __dpcxx_group_id(int axis) noexcept { return groupId(axis); }
size_t __dpcxx_local_size(int axis) noexcept { return localSize(axis); }
size_t __dpcxx_group_count(int axis) noexcept {
  return pick(axis, __nvvm_read_ptx_sreg_nctaid_x(), __dpcxx_nvptx_group_count(1),
              __dpcxx_nvptx_group_count(2));
}
size_t __dpcxx_fits_in_int(size_t value) noexcept {
  return __dpcxx_nvptx_small(static_cast<uint32_t>(value));
}
size_t __dpcxx_row_offset(size_t offset, size_t) noexcept { return offset; }

uint32_t __dpcxx_sub_group_id() noexcept { return linearId() / width(); }
uint32_t __dpcxx_sub_group_count() noexcept { return (workGroupSize() + width() - 1) / width(); }
uint32_t __dpcxx_sub_group_local_id() noexcept { return __nvvm_read_ptx_sreg_laneid() % width(); }
uint32_t __dpcxx_sub_group_size() noexcept {
  const uint32_t rest = workGroupSize() % width();
  return rest != 0 && __dpcxx_sub_group_id() == workGroupSize() / width() ? rest : width();
}
uint32_t __dpcxx_sub_group_max_size() noexcept { return width(); }

void __dpcxx_sub_group_barrier() noexcept { __nvvm_bar_warp_sync(subGroupLanes()); }
/// ptxas brings a warp together before a barrier, and may move a store past that point. If the
/// store releases a lock that another lane waits for, neither arrives. No store moves past a warp
/// barrier that is written out.
void __dpcxx_work_group_barrier() noexcept {
  __nvvm_bar_warp_sync(~0U);
  __syncthreads();
}

void __dpcxx_order_sub_group_memory() noexcept { __dpcxx_sub_group_barrier(); }
uint32_t __dpcxx_shuffle(Shuffle kind, uint32_t value, uint32_t operand) noexcept {
  return shuffleAmong(subGroupLanes(), width(), kind, value, operand);
}
uint64_t __dpcxx_ballot(bool predicate) noexcept {
  return (__nvvm_vote_ballot_sync(subGroupLanes(), predicate) & subGroupLanes()) >> firstLane();
}

uint32_t __dpcxx_warp_id() noexcept { return linearId() / WarpSize; }
uint32_t __dpcxx_warp_lane() noexcept { return __nvvm_read_ptx_sreg_laneid(); }
uint32_t __dpcxx_warp_active() noexcept { return __nvvm_activemask(); }
void __dpcxx_warp_barrier(uint32_t members) noexcept { __nvvm_bar_warp_sync(members); }
uint32_t __dpcxx_warp_ballot(uint32_t members, bool predicate) noexcept {
  return __nvvm_vote_ballot_sync(members, predicate);
}
uint32_t __dpcxx_warp_shuffle(uint32_t members, Shuffle kind, uint32_t value,
                              uint32_t operand) noexcept {
  return shuffleAmong(members, WarpSize, kind, value, operand);
}

bool __dpcxx_can_fold(Fold kind, AtomicOp, size_t size, bool isFloat) noexcept {
  return dpcxx::nvptx::hasWarpReductions() && kind == Fold::Total && size == 4 && !isFloat;
}
uint64_t __dpcxx_fold_u64(Fold, AtomicOp, uint64_t) noexcept { __builtin_trap(); }
float __dpcxx_fold_f32(Fold, AtomicOp, float) noexcept { __builtin_trap(); }
double __dpcxx_fold_f64(Fold, AtomicOp, double) noexcept { __builtin_trap(); }
uint32_t __dpcxx_fold_u32(Fold, AtomicOp op, uint32_t value) noexcept {
  // Unoptimised code keeps its calls of this, even for an architecture without the instructions.
  if (!dpcxx::nvptx::hasWarpReductions())
    __builtin_trap();
  const uint32_t lanes = subGroupLanes();
  return op == AtomicOp::Add           ? addInWarp(value, lanes)
         : op == AtomicOp::And         ? andInWarp(value, lanes)
         : op == AtomicOp::Or          ? orInWarp(value, lanes)
         : op == AtomicOp::Xor         ? xorInWarp(value, lanes)
         : op == AtomicOp::Min         ? minInWarp(value, lanes)
         : op == AtomicOp::Max         ? maxInWarp(value, lanes)
         : op == AtomicOp::UnsignedMin ? uminInWarp(value, lanes)
                                       : umaxInWarp(value, lanes);
}

void *__dpcxx_local_memory() noexcept { return (void *)__dpcxx_nvptx_local_memory; }
bool __dpcxx_is_local(const void *address) noexcept { return __nvvm_isspacep_shared(address); }
bool __dpcxx_is_global(const void *address) noexcept { return __nvvm_isspacep_global(address); }
bool __dpcxx_is_private(const void *address) noexcept { return __nvvm_isspacep_local(address); }

void __dpcxx_load_read_only(void *to, const void *from, size_t size) noexcept {
  using FourWords = unsigned __attribute__((ext_vector_type(4)));
  if (size == 16)
    storeAsBytes(to, __nvvm_ldg_ui4(static_cast<const FourWords *>(from)));
  else if (size == 8)
    storeAsBytes(to, __nvvm_ldg_ull(static_cast<const unsigned long long *>(from)));
  else if (size == 4)
    storeAsBytes(to, __nvvm_ldg_ui(static_cast<const unsigned *>(from)));
  else if (size == 2)
    storeAsBytes(to, __nvvm_ldg_us(static_cast<const unsigned short *>(from)));
  else
    storeAsBytes(to, __nvvm_ldg_uc(static_cast<const unsigned char *>(from)));
}

// Unlike LLVM's intrinsics, assembly keeps its order with every memory access.
uint64_t __dpcxx_clock_work_group() noexcept {
  uint64_t cycles;
  asm volatile("mov.u64 %0, %%clock64;" : "=l"(cycles) : : "memory");
  return cycles;
}
uint64_t __dpcxx_clock_realtime() noexcept {
  uint64_t nanoseconds;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanoseconds) : : "memory");
  return nanoseconds;
}
uint64_t __dpcxx_clock_sub_group() noexcept { return __dpcxx_clock_work_group(); }
uint64_t __dpcxx_clock_device() noexcept { return __dpcxx_clock_realtime(); }
}
#pragma clang attribute pop
