// Everything that device code needs from a target, beside the C library's math functions,
// `printf`, `memcpy` and its kin, and `__assert_fail`. Each target implements all of it, in its
// device library or in its back end. Only device passes may call these. All pointers are generic.
//
// The headers never ask the preprocessor for the target, so they mean the same for all of them.
// Where targets need different algorithms, a header branches on one of the traits below.
#pragma once

#include <stddef.h>
#include <stdint.h>

namespace dpcxx::abi {
struct LaunchInfo;
} // namespace dpcxx::abi

namespace dpcxx::builtin {

/// The values of `sycl::memory_order` and `sycl::memory_scope`.
enum class Order : int { Relaxed, Acquire, Release, AcquireRelease, SequentiallyConsistent };
enum class Scope : int { WorkItem, SubGroup, WorkGroup, Device, System };

/// Integers take all of these; floating-point numbers take Add, Min and Max.
enum class AtomicOp : int {
  Load,
  Store,
  Exchange,
  Add,
  And,
  Or,
  Xor,
  Min,
  Max,
  UnsignedMin,
  UnsignedMax
};

/// Which work-item a shuffle reads: the operand itself, or the caller's id combined with it.
enum class Shuffle : int { Index, Up, Down, Xor };

/// Whose values a fold combines: all, those up to the caller's, or those before it. These are
/// SPIR-V's group operations.
enum class Fold : int { Total, Inclusive, Exclusive };

enum class Rounding : int { Nearest, Zero, Up, Down };

/// A block of local memory belongs to one call, or to all calls of a kernel that name it. The front
/// end names each `work_group_static` by a further value.
enum class LocalBlock : uint64_t { Own, Inbox, Outbox };

/// What runs at the work-item scope of a hierarchical kernel: the headers' own code, or the user's
/// function for each physical work-item or each id of a logical range.
enum class WorkItems : int { Internal, Physical, Logical };

/// Where sub-groups are independent, each is a warp or an aligned part of one. These are the most
/// lanes that a warp has, and the most warps that a work-group has, which are never more than
/// lanes.
inline constexpr uint32_t MaxWarpSize = 64, MaxWarpCount = 32;

/// The elements of a product's left and right factor. Sums are `float`, `int32_t` for bytes,
/// `double` for `Double`, and `half` for `HalfToHalf`.
enum class MatrixOperands : int {
  Half,
  HalfToHalf,
  Bfloat16,
  Tf32,
  Double,
  S8S8,
  S8U8,
  U8S8,
  U8U8
};

} // namespace dpcxx::builtin

#define DPCXX_PURE noexcept __attribute__((const))
#ifdef __clang__
#define DPCXX_COLLECTIVE noexcept __attribute__((convergent))
#else
#define DPCXX_COLLECTIVE noexcept
#endif

extern "C" {

// Traits of the target. Each library defines them as constants, and post-link removes the branches
// that they rule out before it asks what a kernel needs.

/// Sub-groups are hardware: they take paths of their own, and a shuffle is one instruction.
bool __dpcxx_target_has_independent_sub_groups() DPCXX_PURE;
/// A work-group is a loop in one thread. A launch has exactly the work-items that were asked for.
bool __dpcxx_target_loops_over_work_items() DPCXX_PURE;
/// `__dpcxx_load_read_only` is better than a plain load.
bool __dpcxx_target_has_read_only_cache() DPCXX_PURE;

/// The `architecture` of sycl/detail/architectures.hpp that the code is compiled for.
unsigned __dpcxx_architecture() DPCXX_PURE;
/// `__dpcxx_half_pairs` is one instruction.
bool __dpcxx_target_has_half_pairs() DPCXX_PURE;

/// The `__dpcxx_matrix_` functions exist. This is false unless the target's library says otherwise.
bool __dpcxx_target_has_matrix_cores() DPCXX_PURE;

// Axis 0 is the fastest. An axis that the launch does not use has id 0 and size 1.
size_t __dpcxx_global_id(int axis) DPCXX_PURE;
size_t __dpcxx_local_id(int axis) DPCXX_PURE;
size_t __dpcxx_group_id(int axis) DPCXX_PURE;
size_t __dpcxx_local_size(int axis) DPCXX_PURE;
size_t __dpcxx_group_count(int axis) DPCXX_PURE;
/// Returns an id, range or offset of the launch, which the optimiser may take to be at most
/// `INT_MAX`. The runtime refuses a larger launch of a kernel that gets here, unless the library
/// makes nothing of the hint and only returns its argument.
size_t __dpcxx_fits_in_int(size_t) DPCXX_PURE;
/// Returns `offset`, whose magnitude is at most `size`: a hint for targets with 32-bit arithmetic.
size_t __dpcxx_row_offset(size_t offset, size_t size) DPCXX_PURE;

uint32_t __dpcxx_sub_group_id() DPCXX_PURE;
uint32_t __dpcxx_sub_group_count() DPCXX_PURE;
uint32_t __dpcxx_sub_group_local_id() DPCXX_PURE;
/// The size of the caller's sub-group: the last of a work-group may be below the maximum.
uint32_t __dpcxx_sub_group_size() DPCXX_PURE;
uint32_t __dpcxx_sub_group_max_size() DPCXX_PURE;

// A barrier orders local and global memory within its group.
void __dpcxx_work_group_barrier() DPCXX_COLLECTIVE;
void __dpcxx_sub_group_barrier() DPCXX_COLLECTIVE;
void __dpcxx_fence(dpcxx::builtin::Order, dpcxx::builtin::Scope) noexcept;

/// Makes the shuffles, ballot or fold that follow a barrier of the sub-group, if they are none.
void __dpcxx_order_sub_group_memory() DPCXX_COLLECTIVE;
/// The result is unspecified where the source lies outside the sub-group.
uint32_t __dpcxx_shuffle(dpcxx::builtin::Shuffle, uint32_t value,
                         uint32_t operand) DPCXX_COLLECTIVE;
/// Bit i is the predicate of the sub-group's work-item i.
uint64_t __dpcxx_ballot(bool predicate) DPCXX_COLLECTIVE;

// Only where sub-groups are independent; no other target defines these. `members` has a bit for
// each lane of the warp that takes part.
uint32_t __dpcxx_warp_size() DPCXX_PURE;
uint32_t __dpcxx_warp_id() DPCXX_PURE;
uint32_t __dpcxx_warp_lane() DPCXX_PURE;
/// Some of the lanes that are at this call, the caller among them.
uint64_t __dpcxx_warp_active() DPCXX_COLLECTIVE;
/// All lanes that reach this call in the same iteration. The target's lowering replaces it.
uint64_t __dpcxx_warp_tangle() DPCXX_COLLECTIVE;
void __dpcxx_warp_barrier(uint64_t members) DPCXX_COLLECTIVE;
uint64_t __dpcxx_warp_ballot(uint64_t members, bool predicate) DPCXX_COLLECTIVE;
uint32_t __dpcxx_warp_shuffle(uint64_t members, dpcxx::builtin::Shuffle, uint32_t value,
                              uint32_t operand) DPCXX_COLLECTIVE;

/// One work-item of each work-group of a cooperative launch waits here for the others, and orders
/// global memory with them. It is never called in a launch of one work-group.
void __dpcxx_meet_work_groups(uint32_t count, bool isFirstGroup) noexcept;

// Only where there are matrix cores. The `void *` are the caller's runs of tiles, which
// sycl/detail/matrix_fragment.hpp describes.
/// Whether the architecture and the kernel's sub-groups allow the others. All operands imply
/// `Half`.
bool __dpcxx_matrix_has(dpcxx::builtin::MatrixOperands) DPCXX_PURE;
/// Fails an assertion unless the work-group consists of whole warps.
void __dpcxx_matrix_require_whole_warps() noexcept;
/// A barrier of the warp, which all its lanes reach together.
void __dpcxx_matrix_barrier() DPCXX_COLLECTIVE;
/// Reads 1, 2 or 4 tiles from local memory. Lane l names line l % 8 of tile l / 8: 16 aligned
/// bytes.
void __dpcxx_matrix_load(void *tiles, unsigned count, bool transpose,
                         const void *line) DPCXX_COLLECTIVE;
void __dpcxx_matrix_transpose(void *tile) DPCXX_COLLECTIVE;
/// Adds `left0 * right0` to `sum`, and if `isDeep` also `left1 * right1`. `sum` and the left
/// factors are two tiles each, one above the other, except for `Double`, which is never deep
/// either.
void __dpcxx_matrix_multiply(dpcxx::builtin::MatrixOperands, bool isDeep, void *sum,
                             const void *left0, const void *left1, const void *right0,
                             const void *right1) DPCXX_COLLECTIVE;

/// Makes the kernel need a `sycl::aspect`, which must be written as a constant.
void __dpcxx_require_aspect(unsigned) noexcept;

/// `c` plus the products of the bytes of `a` and `b`.
uint32_t __dpcxx_dot_bytes(uint32_t a, bool isASigned, uint32_t b, bool isBSigned,
                           uint32_t c) DPCXX_PURE;

// A device's own reductions and scans of a sub-group, for the cases that `can_fold` accepts.
bool __dpcxx_can_fold(dpcxx::builtin::Fold, dpcxx::builtin::AtomicOp, size_t size,
                      bool isFloat) DPCXX_PURE;
#define DPCXX_DECLARE_FOLD(suffix, Type)                                                           \
  Type __dpcxx_fold_##suffix(dpcxx::builtin::Fold, dpcxx::builtin::AtomicOp, Type) DPCXX_COLLECTIVE;
DPCXX_DECLARE_FOLD(u32, uint32_t)
DPCXX_DECLARE_FOLD(u64, uint64_t)
DPCXX_DECLARE_FOLD(f32, float)
DPCXX_DECLARE_FOLD(f64, double)
#undef DPCXX_DECLARE_FOLD

/// The launch's block of local memory, aligned to 128 bytes. Local accessors are offsets into it.
void *__dpcxx_local_memory() DPCXX_PURE;
/// Local memory whose size the compiler knows: after inlining, the arguments are constants.
void *__dpcxx_local_allocate(size_t size, size_t alignment, dpcxx::builtin::LocalBlock) noexcept;
bool __dpcxx_is_local(const void *) DPCXX_PURE;
bool __dpcxx_is_global(const void *) DPCXX_PURE;
bool __dpcxx_is_private(const void *) DPCXX_PURE;
/// Copies from global memory that the kernel never writes. `size` is 1, 2, 4, 8 or 16, and is the
/// alignment of both addresses.
void __dpcxx_load_read_only(void *to, const void *from, size_t size) noexcept;

// Each returns the value that the object had before.
#define DPCXX_DECLARE_ATOMIC(suffix, Type)                                                         \
  Type __dpcxx_atomic_##suffix(Type *object, dpcxx::builtin::AtomicOp, Type operand,               \
                               dpcxx::builtin::Order, dpcxx::builtin::Scope) noexcept;
DPCXX_DECLARE_ATOMIC(u32, uint32_t)
DPCXX_DECLARE_ATOMIC(u64, uint64_t)
DPCXX_DECLARE_ATOMIC(f32, float)
DPCXX_DECLARE_ATOMIC(f64, double)
#undef DPCXX_DECLARE_ATOMIC
uint32_t __dpcxx_compare_exchange_u32(uint32_t *object, uint32_t expected, uint32_t desired,
                                      dpcxx::builtin::Order, dpcxx::builtin::Scope) noexcept;
uint64_t __dpcxx_compare_exchange_u64(uint64_t *object, uint64_t expected, uint64_t desired,
                                      dpcxx::builtin::Order, dpcxx::builtin::Scope) noexcept;

// Math that C lacks, or has with too large an error. These keep to OpenCL's bounds.
#define DPCXX_MATH_BUILTINS(X) X(acospi) X(asinpi) X(atanpi) X(cbrt) X(rsqrt)
#define DPCXX_DECLARE_MATH(name)                                                                   \
  float __dpcxx_##name##_f32(float) DPCXX_PURE;                                                    \
  double __dpcxx_##name##_f64(double) DPCXX_PURE;
DPCXX_MATH_BUILTINS(DPCXX_DECLARE_MATH)
#undef DPCXX_DECLARE_MATH
float __dpcxx_atan2pi_f32(float y, float x) DPCXX_PURE;
double __dpcxx_atan2pi_f64(double y, double x) DPCXX_PURE;

// Correctly rounded, whatever the floating-point options of the build are.
#define DPCXX_DECLARE_ROUNDED(suffix, T)                                                           \
  T __dpcxx_rounded_fma_##suffix(T, T, T, dpcxx::builtin::Rounding) DPCXX_PURE;                    \
  T __dpcxx_rounded_divide_##suffix(T, T, dpcxx::builtin::Rounding) DPCXX_PURE;                    \
  T __dpcxx_rounded_sqrt_##suffix(T, dpcxx::builtin::Rounding) DPCXX_PURE;
DPCXX_DECLARE_ROUNDED(f32, float)
DPCXX_DECLARE_ROUNDED(f64, double)
#undef DPCXX_DECLARE_ROUNDED

// `half` and `bfloat16`, as their bits. Each of these rounds once, to nearest.
uint16_t __dpcxx_encode_half(float) DPCXX_PURE;
float __dpcxx_decode_half(uint16_t) DPCXX_PURE;
uint16_t __dpcxx_fma_half(uint16_t, uint16_t, uint16_t) DPCXX_PURE;
/// Applies '+', '-' or '*' to both halves of two words.
uint32_t __dpcxx_half_pairs(char operation, uint32_t, uint32_t) DPCXX_PURE;
uint16_t __dpcxx_encode_bfloat16(float) DPCXX_PURE;
uint16_t __dpcxx_fma_bfloat16(uint16_t, uint16_t, uint16_t) DPCXX_PURE;

// Approximations, as fast as the device has them.
float __dpcxx_native_sin(float) DPCXX_PURE;
float __dpcxx_native_cos(float) DPCXX_PURE;
float __dpcxx_native_exp2(float) DPCXX_PURE;
float __dpcxx_native_log2(float) DPCXX_PURE;
float __dpcxx_native_sqrt(float) DPCXX_PURE;
float __dpcxx_native_rsqrt(float) DPCXX_PURE;
float __dpcxx_native_divide(float, float) DPCXX_PURE;

// Counters that never run backwards within their scope. Reads keep their order with memory writes.
uint64_t __dpcxx_clock_sub_group() noexcept;
uint64_t __dpcxx_clock_work_group() noexcept;
uint64_t __dpcxx_clock_device() noexcept;
uint64_t __dpcxx_clock_realtime() noexcept;

// Post-link replaces the rest, so no target sees them.

/// The kernel's second argument.
const dpcxx::abi::LaunchInfo *__dpcxx_launch_info() DPCXX_PURE;
// `variable` is the address of a `specialization_id` or a `device_global`, whose first `size` bytes
// are its default value.
void __dpcxx_read_specialization_constant(const void *variable, void *result, size_t size) noexcept;
void *__dpcxx_device_global_address(const void *variable) DPCXX_PURE;

// A kernel starts and must finish at work-item scope. Between an end and a beginning, it runs once
// for its work-group. Only a single call may stand between two of these markers.
void __dpcxx_begin_work_items(dpcxx::builtin::WorkItems) DPCXX_COLLECTIVE;
void __dpcxx_end_work_items() DPCXX_COLLECTIVE;
bool __dpcxx_is_work_group_scope() noexcept;
/// Gives each work-item memory for the `private_memory` at `owner`, and returns its number.
uint32_t __dpcxx_private_allocate(const void *owner, size_t size, size_t alignment) noexcept;
void *__dpcxx_private_address(uint32_t number) DPCXX_PURE;
}
