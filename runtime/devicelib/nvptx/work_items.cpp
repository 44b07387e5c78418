// Ids, barriers, shuffles, address spaces and clocks.
#include "runtime/devicelib/gpu/work_items.hpp"

#include "runtime/abi/cuda_kernel.hpp"
#include "runtime/devicelib/nvptx/settings.hpp"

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
/// See toolchains/targets/nvptx/passes/narrow_arithmetic.hpp.
uint32_t __dpcxx_nvptx_small(uint32_t) DPCXX_PURE;
}

namespace {

constexpr uint32_t WarpSize = dpcxx::abi::CudaWarpSize;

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

uint32_t localId(int axis) {
  return pick(axis, __nvvm_read_ptx_sreg_tid_x(), __nvvm_read_ptx_sreg_tid_y(),
              __nvvm_read_ptx_sreg_tid_z());
}

uint32_t localSize(int axis) {
  return pick(axis, __nvvm_read_ptx_sreg_ntid_x(), __nvvm_read_ptx_sreg_ntid_y(),
              __nvvm_read_ptx_sreg_ntid_z());
}

uint32_t blockId(int axis) {
  return pick(axis, __nvvm_read_ptx_sreg_ctaid_x(), __nvvm_read_ptx_sreg_ctaid_y(),
              __nvvm_read_ptx_sreg_ctaid_z());
}

uint32_t blocksAlongX() { return __nvvm_read_ptx_sreg_nctaid_x(); }
uint32_t laneId() { return __nvvm_read_ptx_sreg_laneid(); }
uint32_t warpSize() { return WarpSize; }

template <typename T> [[gnu::always_inline]] void storeAsBytes(void *to, T value) {
  __builtin_memcpy(static_cast<T *>(to), &value, sizeof value);
}

} // namespace

// Inlined at every level: the axis is nearly always a constant.
#pragma clang attribute push(__attribute__((always_inline)), apply_to = function)
extern "C" {

bool __dpcxx_target_has_read_only_cache() noexcept { return true; }

size_t __dpcxx_fits_in_int(size_t value) noexcept {
  return __dpcxx_nvptx_small(static_cast<uint32_t>(value));
}

void __dpcxx_sub_group_barrier() noexcept { __nvvm_bar_warp_sync(subGroupLanes()); }
/// ptxas brings a warp together before a barrier, and may move a store past that point. If the
/// store releases a lock that another lane waits for, neither arrives. No store moves past a warp
/// barrier that is written out.
void __dpcxx_work_group_barrier() noexcept {
  __nvvm_bar_warp_sync(~0U);
  __syncthreads();
}

uint32_t __dpcxx_shuffle(Shuffle kind, uint32_t value, uint32_t operand) noexcept {
  return shuffleAmong(subGroupLanes(), width(), kind, value, operand);
}
uint64_t __dpcxx_ballot(bool predicate) noexcept {
  return (__nvvm_vote_ballot_sync(subGroupLanes(), predicate) & subGroupLanes()) >> firstLane();
}

uint64_t __dpcxx_warp_active() noexcept { return __nvvm_activemask(); }
void __dpcxx_warp_barrier(uint64_t members) noexcept { __nvvm_bar_warp_sync(members); }
uint64_t __dpcxx_warp_ballot(uint64_t members, bool predicate) noexcept {
  return __nvvm_vote_ballot_sync(members, predicate);
}
uint32_t __dpcxx_warp_shuffle(uint64_t members, Shuffle kind, uint32_t value,
                              uint32_t operand) noexcept {
  return shuffleAmong(members, WarpSize, kind, value, operand);
}

bool __dpcxx_can_fold(Fold kind, AtomicOp, size_t size, bool isFloat) noexcept {
  return dpcxx::nvptx::hasWarpReductions() && kind == Fold::Total && size == 4 && !isFloat;
}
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
