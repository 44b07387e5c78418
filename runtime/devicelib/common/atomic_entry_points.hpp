// The atomic functions of builtins.hpp, from a target's three templates.
#pragma once

#include <sycl/detail/builtins.hpp>

#define DPCXX_DEFINE_ATOMIC(suffix, T, access)                                                     \
  T __dpcxx_atomic_##suffix(T *object, dpcxx::builtin::AtomicOp op, T operand,                     \
                            dpcxx::builtin::Order order, dpcxx::builtin::Scope scope) noexcept {   \
    return access(object, op, operand, order, scope);                                              \
  }

#define DPCXX_DEFINE_COMPARE_EXCHANGE(suffix, T, access)                                           \
  T __dpcxx_compare_exchange_##suffix(T *object, T expected, T desired,                            \
                                      dpcxx::builtin::Order order,                                 \
                                      dpcxx::builtin::Scope scope) noexcept {                      \
    return access(object, expected, desired, order, scope);                                        \
  }

/// The first template argument of `floating` is the unsigned type of the object's size.
#define DPCXX_DEFINE_ATOMICS(integer, floating, compareExchange)                                   \
  DPCXX_DEFINE_ATOMIC(u32, uint32_t, integer)                                                      \
  DPCXX_DEFINE_ATOMIC(u64, uint64_t, integer)                                                      \
  DPCXX_DEFINE_ATOMIC(f32, float, floating<uint32_t>)                                              \
  DPCXX_DEFINE_ATOMIC(f64, double, floating<uint64_t>)                                             \
  DPCXX_DEFINE_COMPARE_EXCHANGE(u32, uint32_t, compareExchange)                                    \
  DPCXX_DEFINE_COMPARE_EXCHANGE(u64, uint64_t, compareExchange)
