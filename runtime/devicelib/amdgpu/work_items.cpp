// Ids, barriers, shuffles, address spaces and clocks. AMD calls a warp a wavefront. Its lanes run
// in lock-step, so those that reach a call together are the members, and no call needs their mask.
#include "runtime/devicelib/gpu/work_items.hpp"

#include "runtime/devicelib/amdgpu/settings.hpp"

// Clang's built-ins for these need a processor, and this library is for all.
uint32_t readFromLane(uint32_t laneTimesFour, uint32_t value) noexcept
    __asm__("llvm.amdgcn.ds.bpermute");
uint32_t ballot32(bool) noexcept __asm__("llvm.amdgcn.ballot.i32");
uint64_t ballot64(bool) noexcept __asm__("llvm.amdgcn.ballot.i64");
uint64_t readShaderClock() noexcept __asm__("llvm.amdgcn.s.memtime");

#pragma clang attribute push(__attribute__((always_inline)), apply_to = function)
namespace {

uint32_t localId(int axis) {
  return pick(axis, __builtin_amdgcn_workitem_id_x(), __builtin_amdgcn_workitem_id_y(),
              __builtin_amdgcn_workitem_id_z());
}

uint32_t localSize(int axis) {
  return pick(axis, __builtin_amdgcn_workgroup_size_x(), __builtin_amdgcn_workgroup_size_y(),
              __builtin_amdgcn_workgroup_size_z());
}

uint32_t blockId(int axis) {
  return pick(axis, __builtin_amdgcn_workgroup_id_x(), __builtin_amdgcn_workgroup_id_y(),
              __builtin_amdgcn_workgroup_id_z());
}

uint32_t wordAt(const DPCXX_CONSTANT_MEMORY void *block, unsigned offset) {
  return static_cast<const DPCXX_CONSTANT_MEMORY uint32_t *>(block)[offset / sizeof(uint32_t)];
}

/// `hidden_block_count_x` is the first hidden argument.
uint32_t blocksAlongX() { return wordAt(__builtin_amdgcn_implicitarg_ptr(), 0); }

uint32_t warpSize() { return __oclc_wavefrontsize64 ? 64 : 32; }

uint32_t laneId() {
  const uint32_t low = __builtin_amdgcn_mbcnt_lo(~0U, 0);
  return __oclc_wavefrontsize64 ? __builtin_amdgcn_mbcnt_hi(~0U, low) : low;
}

/// Lanes that are not at the call give 0.
uint64_t ballot(bool predicate) {
  return __oclc_wavefrontsize64 ? ballot64(predicate) : ballot32(predicate);
}

/// Within aligned parts of the wavefront that have `size` lanes each. An index wraps around, and
/// any other source outside the part gives the caller's own value.
uint32_t shuffleAmong(uint32_t size, Shuffle kind, uint32_t value, uint32_t operand) {
  const uint32_t own = laneId() % size;
  const uint32_t source = kind == Shuffle::Index  ? operand % size
                          : kind == Shuffle::Up   ? own - operand
                          : kind == Shuffle::Down ? own + operand
                                                  : own ^ operand;
  return readFromLane(4 * (laneId() - own + (source < size ? source : own)), value);
}

/// LLVM takes the counters to be independent of memory.
template <typename Read> uint64_t inOrderWithMemory(Read read) {
  asm volatile("" ::: "memory");
  const uint64_t ticks = read();
  asm volatile("" ::: "memory");
  return ticks;
}

} // namespace

extern "C" {

bool __dpcxx_target_has_read_only_cache() noexcept { return false; }
void __dpcxx_load_read_only(void *to, const void *from, size_t size) noexcept {
  __builtin_memcpy(to, from, size);
}

size_t __dpcxx_fits_in_int(size_t value) noexcept { return static_cast<uint32_t>(value); }

void __dpcxx_sub_group_barrier() noexcept {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}
void __dpcxx_work_group_barrier() noexcept {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

uint32_t __dpcxx_shuffle(Shuffle kind, uint32_t value, uint32_t operand) noexcept {
  return shuffleAmong(width(), kind, value, operand);
}
uint64_t __dpcxx_ballot(bool predicate) noexcept {
  return ballot(predicate) >> firstLane() & ~uint64_t{0} >> (64 - width());
}

uint64_t __dpcxx_warp_active() noexcept { return ballot(true); }
/// LLVM structures the control flow so that lanes reconverge after each branch and loop. The votes
/// of `gpu::lowerTangles` are thus needless, and could not work: a ballot waits for no other lane.
uint64_t __dpcxx_warp_tangle() noexcept { return ballot(true); }
void __dpcxx_warp_barrier(uint64_t) noexcept { __dpcxx_sub_group_barrier(); }
uint64_t __dpcxx_warp_ballot(uint64_t, bool predicate) noexcept { return ballot(predicate); }
uint32_t __dpcxx_warp_shuffle(uint64_t, Shuffle kind, uint32_t value, uint32_t operand) noexcept {
  return shuffleAmong(warpSize(), kind, value, operand);
}

bool __dpcxx_can_fold(Fold, AtomicOp, size_t, bool) noexcept { return false; }
uint32_t __dpcxx_fold_u32(Fold, AtomicOp, uint32_t) noexcept { __builtin_trap(); }

/// The dispatch packet has the size of all local memory, whose addresses start at 0.
uint32_t __dpcxx_amdgpu_dynamic_local_size() noexcept {
  constexpr unsigned GroupSegmentSize = 28;
  return wordAt(__builtin_amdgcn_dispatch_ptr(), GroupSegmentSize) -
         static_cast<uint32_t>(reinterpret_cast<uintptr_t>(__dpcxx_gpu_local_memory));
}

#define DPCXX_FLAT(address) ((const __attribute__((address_space(0))) void *)(address))
bool __dpcxx_is_local(const void *address) noexcept {
  return __builtin_amdgcn_is_shared(DPCXX_FLAT(address));
}
bool __dpcxx_is_private(const void *address) noexcept {
  return __builtin_amdgcn_is_private(DPCXX_FLAT(address));
}
bool __dpcxx_is_global(const void *address) noexcept {
  return !__dpcxx_is_local(address) && !__dpcxx_is_private(address);
}

uint64_t __dpcxx_clock_realtime() noexcept {
  return inOrderWithMemory([] { return __builtin_readsteadycounter(); });
}
uint64_t __dpcxx_clock_device() noexcept { return __dpcxx_clock_realtime(); }
/// From gfx11 on, each SIMD has a cycle counter of its own, which may have only 20 bits.
uint64_t __dpcxx_clock_work_group() noexcept {
  return __oclc_ISA_version < 11000 ? inOrderWithMemory([] { return readShaderClock(); })
                                    : __dpcxx_clock_realtime();
}
uint64_t __dpcxx_clock_sub_group() noexcept { return __dpcxx_clock_work_group(); }
}
#pragma clang attribute pop
