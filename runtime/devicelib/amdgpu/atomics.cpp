// An order is fences around a relaxed access of the same scope, for which LLVM's AMDGPU memory
// model gives the waits and cache operations of the ordered access. LLVM also knows which updates
// each processor can make in the host's memory, and turns the others into compare-exchange loops.
#include "runtime/devicelib/common/atomic_entry_points.hpp"
#include "runtime/devicelib/gpu/ordering.hpp"

using namespace dpcxx::builtin;

namespace {

#pragma clang attribute push(__attribute__((always_inline)), apply_to = function)

int scopeOf(Scope scope) {
  return scope == Scope::System      ? __MEMORY_SCOPE_SYSTEM
         : scope == Scope::Device    ? __MEMORY_SCOPE_DEVICE
         : scope == Scope::WorkGroup ? __MEMORY_SCOPE_WRKGRP
                                     : __MEMORY_SCOPE_WVFRNT;
}

// The built-in takes only literals.
#define DPCXX_FENCE(ordering)                                                                      \
  (scope == Scope::System      ? __builtin_amdgcn_fence(ordering, "")                              \
   : scope == Scope::Device    ? __builtin_amdgcn_fence(ordering, "agent")                         \
   : scope == Scope::WorkGroup ? __builtin_amdgcn_fence(ordering, "workgroup")                     \
                               : __builtin_amdgcn_fence(ordering, "wavefront"))

void fence(Order order, Scope scope) {
  if (order == Order::Acquire)
    DPCXX_FENCE(__ATOMIC_ACQUIRE);
  else if (order == Order::Release)
    DPCXX_FENCE(__ATOMIC_RELEASE);
  else if (order == Order::AcquireRelease)
    DPCXX_FENCE(__ATOMIC_ACQ_REL);
  else if (order == Order::SequentiallyConsistent)
    DPCXX_FENCE(__ATOMIC_SEQ_CST);
}

#define DPCXX_UPDATE(name, object)                                                                 \
  __scoped_atomic_##name(object, operand, __ATOMIC_RELAXED, scopeOf(scope))

template <typename T> T integerAccess(T *object, AtomicOp op, T operand, Scope scope) {
  auto *const signedObject = reinterpret_cast<__make_signed(T) *>(object);
  switch (op) {
  case AtomicOp::Load:
    return __scoped_atomic_load_n(object, __ATOMIC_RELAXED, scopeOf(scope));
  case AtomicOp::Store:
    DPCXX_UPDATE(store_n, object);
    return operand;
  case AtomicOp::Exchange:
    return DPCXX_UPDATE(exchange_n, object);
  case AtomicOp::Add:
    return DPCXX_UPDATE(fetch_add, object);
  case AtomicOp::And:
    return DPCXX_UPDATE(fetch_and, object);
  case AtomicOp::Or:
    return DPCXX_UPDATE(fetch_or, object);
  case AtomicOp::Xor:
    return DPCXX_UPDATE(fetch_xor, object);
  case AtomicOp::Min:
    return DPCXX_UPDATE(fetch_min, signedObject);
  case AtomicOp::Max:
    return DPCXX_UPDATE(fetch_max, signedObject);
  case AtomicOp::UnsignedMin:
    return DPCXX_UPDATE(fetch_min, object);
  case AtomicOp::UnsignedMax:
    return DPCXX_UPDATE(fetch_max, object);
  }
  __builtin_unreachable();
}

template <typename T> T integerAtomic(T *object, AtomicOp op, T operand, Order order, Scope scope) {
  return dpcxx::gpu::ordered<fence>(op, order, scope,
                                    [&] { return integerAccess(object, op, operand, scope); });
}

template <typename Bits, typename T>
T floatingAtomic(T *object, AtomicOp op, T operand, Order order, Scope scope) {
  if (op == AtomicOp::Load || op == AtomicOp::Store || op == AtomicOp::Exchange)
    return __builtin_bit_cast(T, integerAtomic(reinterpret_cast<Bits *>(object), op,
                                               __builtin_bit_cast(Bits, operand), order, scope));
  return dpcxx::gpu::ordered<fence>(op, order, scope, [&] {
    return op == AtomicOp::Add   ? DPCXX_UPDATE(fetch_add, object)
           : op == AtomicOp::Min ? DPCXX_UPDATE(fetch_min, object)
                                 : DPCXX_UPDATE(fetch_max, object);
  });
}

template <typename T>
T compareExchange(T *object, T expected, T desired, Order order, Scope scope) {
  return dpcxx::gpu::ordered<fence>(AtomicOp::Exchange, order, scope, [&] {
    __scoped_atomic_compare_exchange_n(object, &expected, desired, false, __ATOMIC_RELAXED,
                                       __ATOMIC_RELAXED, scopeOf(scope));
    return expected;
  });
}

#pragma clang attribute pop

} // namespace

DPCXX_DEFINE_ATOMICS(integerAtomic, floatingAtomic, compareExchange)

void __dpcxx_fence(Order order, Scope scope) noexcept { fence(order, scope); }
