// LLVM 22 drops the order and the scope of `atomicrmw` on this target, and emits a relaxed `atom`
// for the whole GPU. So orders become fences around a relaxed access, as in PTX's own mapping of
// C++ atomics, and updates for the whole system are written in PTX. Loads, stores and
// compare-exchanges, on which LLVM builds the floating-point minimum and maximum, have the system
// scope as they are, which includes every other.
#include "runtime/devicelib/common/atomic_entry_points.hpp"
#include "runtime/devicelib/gpu/ordering.hpp"
#include "runtime/devicelib/nvptx/settings.hpp"

using namespace dpcxx::builtin;
using namespace dpcxx::nvptx;

namespace {

#pragma clang attribute push(__attribute__((always_inline)), apply_to = function)

void fence(Order order, Scope scope) {
  if (order == Order::Relaxed || scope == Scope::WorkItem)
    return;
  if (order != Order::SequentiallyConsistent && hasMemoryModel()) {
    if (scope == Scope::System)
      asm volatile("fence.acq_rel.sys;" ::: "memory");
    else if (scope == Scope::Device)
      asm volatile("fence.acq_rel.gpu;" ::: "memory");
    else
      asm volatile("fence.acq_rel.cta;" ::: "memory");
  } else if (scope == Scope::System) {
    __nvvm_membar_sys();
  } else if (scope == Scope::Device) {
    __nvvm_membar_gl();
  } else {
    __nvvm_membar_cta();
  }
}

/// The driver may leave a contended page of managed memory on the host, where only an update for
/// the whole system is atomic with the host's. Programs expect that of the device scope too.
bool needsSystemScope(const void *object, Scope scope) {
  return scope >= Scope::Device && hasSystemAtomics() && !__nvvm_isspacep_shared(object);
}

using GlobalPointer = __attribute__((address_space(1))) void *;

#define DPCXX_SYSTEM_ATOMIC(instruction, constraint)                                               \
  asm volatile("atom.sys.global." instruction " %0, [%1], %2;"                                     \
               : "=" constraint(operand)                                                           \
               : "l"((GlobalPointer)object), constraint(operand)                                   \
               : "memory");                                                                        \
  return operand

#define DPCXX_SYSTEM_UPDATE(Type, bits, constraint)                                                \
  Type systemUpdate(Type *object, AtomicOp op, Type operand) {                                     \
    switch (op) {                                                                                  \
    case AtomicOp::Add:                                                                            \
      DPCXX_SYSTEM_ATOMIC("add.u" bits, constraint);                                               \
    case AtomicOp::And:                                                                            \
      DPCXX_SYSTEM_ATOMIC("and.b" bits, constraint);                                               \
    case AtomicOp::Or:                                                                             \
      DPCXX_SYSTEM_ATOMIC("or.b" bits, constraint);                                                \
    case AtomicOp::Xor:                                                                            \
      DPCXX_SYSTEM_ATOMIC("xor.b" bits, constraint);                                               \
    case AtomicOp::Min:                                                                            \
      DPCXX_SYSTEM_ATOMIC("min.s" bits, constraint);                                               \
    case AtomicOp::Max:                                                                            \
      DPCXX_SYSTEM_ATOMIC("max.s" bits, constraint);                                               \
    case AtomicOp::UnsignedMin:                                                                    \
      DPCXX_SYSTEM_ATOMIC("min.u" bits, constraint);                                               \
    case AtomicOp::UnsignedMax:                                                                    \
      DPCXX_SYSTEM_ATOMIC("max.u" bits, constraint);                                               \
    default:                                                                                       \
      DPCXX_SYSTEM_ATOMIC("exch.b" bits, constraint);                                              \
    }                                                                                              \
  }
DPCXX_SYSTEM_UPDATE(uint32_t, "32", "r")
DPCXX_SYSTEM_UPDATE(uint64_t, "64", "l")
float systemAdd(float *object, float operand) { DPCXX_SYSTEM_ATOMIC("add.f32", "f"); }
double systemAdd(double *object, double operand) { DPCXX_SYSTEM_ATOMIC("add.f64", "d"); }

template <typename T> T integerAccess(T *object, AtomicOp op, T operand, Scope scope) {
  if (op == AtomicOp::Load)
    return __atomic_load_n(object, __ATOMIC_RELAXED);
  if (op == AtomicOp::Store) {
    __atomic_store_n(object, operand, __ATOMIC_RELAXED);
    return operand;
  }
  if (needsSystemScope(object, scope))
    return systemUpdate(object, op, operand);
  auto *const signedObject = reinterpret_cast<__make_signed(T) *>(object);
  switch (op) {
  case AtomicOp::Add:
    return __atomic_fetch_add(object, operand, __ATOMIC_RELAXED);
  case AtomicOp::And:
    return __atomic_fetch_and(object, operand, __ATOMIC_RELAXED);
  case AtomicOp::Or:
    return __atomic_fetch_or(object, operand, __ATOMIC_RELAXED);
  case AtomicOp::Xor:
    return __atomic_fetch_xor(object, operand, __ATOMIC_RELAXED);
  case AtomicOp::Min:
    return __atomic_fetch_min(signedObject, operand, __ATOMIC_RELAXED);
  case AtomicOp::Max:
    return __atomic_fetch_max(signedObject, operand, __ATOMIC_RELAXED);
  case AtomicOp::UnsignedMin:
    return __atomic_fetch_min(object, operand, __ATOMIC_RELAXED);
  case AtomicOp::UnsignedMax:
    return __atomic_fetch_max(object, operand, __ATOMIC_RELAXED);
  default:
    return __atomic_exchange_n(object, operand, __ATOMIC_RELAXED);
  }
}

/// In global memory, `atom.add.f32` takes denormal inputs and results for zero. That changes
/// nothing if the operand's magnitude is at least 2^-101:
/// - Its neighbours are at least 2^-125 away, so adding a denormal, which is below 2^-126, rounds
///   back to the operand, as adding zero does.
/// - A sum below 2^-126 needs a stored magnitude above 2^-102. Both terms are then multiples of
///   2^-125, so the sum is exactly zero.
bool mayMeetDenormals(const float *object, float operand) {
  return !isFastMath() && !__nvvm_isspacep_shared(object) && __builtin_fabsf(operand) < 0x1p-101F;
}

/// A compare-exchange that fails writes back what it read, which completes an addition that changes
/// nothing. So adding zero, or to a far larger sum, takes one access however contended it is.
float addByCompareExchange(float *object, float operand) {
  const auto sum = [&](uint32_t bits) {
    return __builtin_bit_cast(uint32_t, __builtin_bit_cast(float, bits) + operand);
  };
  // The only number that adding zero changes.
  uint32_t seen = __builtin_bit_cast(uint32_t, -0.0F);
#pragma nounroll
  while (!__atomic_compare_exchange_n(reinterpret_cast<uint32_t *>(object), &seen, sum(seen), false,
                                      __ATOMIC_RELAXED, __ATOMIC_RELAXED) &&
         sum(seen) != seen) {
  }
  return __builtin_bit_cast(float, seen);
}

template <typename Bits, typename T>
T floatingAccess(T *object, AtomicOp op, T operand, Scope scope) {
  switch (op) {
  case AtomicOp::Add:
    if constexpr (sizeof(T) == sizeof(float))
      if (__builtin_expect(mayMeetDenormals(object, operand), false))
        return addByCompareExchange(object, operand);
    return needsSystemScope(object, scope) ? systemAdd(object, operand)
                                           : __atomic_fetch_add(object, operand, __ATOMIC_RELAXED);
  case AtomicOp::Min:
    return __atomic_fetch_min(object, operand, __ATOMIC_RELAXED);
  case AtomicOp::Max:
    return __atomic_fetch_max(object, operand, __ATOMIC_RELAXED);
  default:
    return __builtin_bit_cast(T, integerAccess(reinterpret_cast<Bits *>(object), op,
                                               __builtin_bit_cast(Bits, operand), scope));
  }
}

template <typename T> T integerAtomic(T *object, AtomicOp op, T operand, Order order, Scope scope) {
  return dpcxx::gpu::ordered<fence>(op, order, scope,
                                    [&] { return integerAccess(object, op, operand, scope); });
}

template <typename Bits, typename T>
T floatingAtomic(T *object, AtomicOp op, T operand, Order order, Scope scope) {
  return dpcxx::gpu::ordered<fence>(
      op, order, scope, [&] { return floatingAccess<Bits>(object, op, operand, scope); });
}

template <typename T>
T compareExchange(T *object, T expected, T desired, Order order, Scope scope) {
  return dpcxx::gpu::ordered<fence>(AtomicOp::Exchange, order, scope, [&] {
    __atomic_compare_exchange_n(object, &expected, desired, false, __ATOMIC_RELAXED,
                                __ATOMIC_RELAXED);
    return expected;
  });
}

#pragma clang attribute pop

} // namespace

// Callers nearly always pass constants, which reduce each function to an instruction or two.
DPCXX_DEFINE_ATOMICS(integerAtomic, floatingAtomic, compareExchange)

void __dpcxx_fence(Order order, Scope scope) noexcept { fence(order, scope); }
