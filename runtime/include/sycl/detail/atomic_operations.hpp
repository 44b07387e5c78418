// Atomic operations on 4- and 8-byte objects: the device's built-ins, or the host's.
#pragma once

#include <sycl/memory_model.hpp>

#include <type_traits>

namespace sycl::detail {

using atomic_op = dpcxx::builtin::AtomicOp;

template <typename T> using atomic_bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;

template <typename T>
DPCXX_INLINE bool compare_exchange(T *object, T &expected, T desired,
                                   [[maybe_unused]] memory_order order,
                                   [[maybe_unused]] memory_scope scope) noexcept {
  using bits = atomic_bits<T>;
  bits *const word = reinterpret_cast<bits *>(object);
  const bits wanted = __builtin_bit_cast(bits, expected);
  const bits replacement = __builtin_bit_cast(bits, desired);
  bits found = wanted;
#ifdef __SYCL_DEVICE_ONLY__
  using dpcxx::builtin::Order, dpcxx::builtin::Scope;
  if constexpr (sizeof(T) == 4)
    found = __dpcxx_compare_exchange_u32(word, wanted, replacement, Order(order), Scope(scope));
  else
    found = __dpcxx_compare_exchange_u64(word, wanted, replacement, Order(order), Scope(scope));
#else
  __atomic_compare_exchange_n(word, &found, replacement, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
#endif
  expected = __builtin_bit_cast(T, found);
  return found == wanted;
}

#ifdef __SYCL_DEVICE_ONLY__

/// Returns the value that the object had before.
template <atomic_op Op, typename T>
DPCXX_INLINE T atomic_apply(T *object, T operand, memory_order order, memory_scope scope) noexcept {
  using bits = atomic_bits<T>;
  constexpr bool is_arithmetic = Op >= atomic_op::Add;
  const auto o = dpcxx::builtin::Order(order);
  const auto s = dpcxx::builtin::Scope(scope);
  if constexpr (is_arithmetic && __is_same(T, float))
    return __dpcxx_atomic_f32(object, Op, operand, o, s);
  else if constexpr (is_arithmetic && __is_same(T, double))
    return __dpcxx_atomic_f64(object, Op, operand, o, s);
  else if constexpr (sizeof(T) == 4)
    return __builtin_bit_cast(T, __dpcxx_atomic_u32(reinterpret_cast<bits *>(object), Op,
                                                    __builtin_bit_cast(bits, operand), o, s));
  else
    return __builtin_bit_cast(T, __dpcxx_atomic_u64(reinterpret_cast<bits *>(object), Op,
                                                    __builtin_bit_cast(bits, operand), o, s));
}

#else

template <atomic_op Op, typename T>
T atomic_apply(T *object, [[maybe_unused]] T operand, memory_order, memory_scope) noexcept {
  T before;
  if constexpr (Op == atomic_op::Load)
    __atomic_load(object, &before, __ATOMIC_SEQ_CST);
  else if constexpr (Op == atomic_op::Store || Op == atomic_op::Exchange)
    __atomic_exchange(object, &operand, &before, __ATOMIC_SEQ_CST);
  else if constexpr (Op == atomic_op::Add && std::is_pointer_v<T>) {
    using bits = atomic_bits<T>;
    before = reinterpret_cast<T>(__atomic_fetch_add(
        reinterpret_cast<bits *>(object), reinterpret_cast<bits>(operand), __ATOMIC_SEQ_CST));
  } else if constexpr (Op == atomic_op::Add)
    before = __atomic_fetch_add(object, operand, __ATOMIC_SEQ_CST);
  else if constexpr (Op == atomic_op::And)
    before = __atomic_fetch_and(object, operand, __ATOMIC_SEQ_CST);
  else if constexpr (Op == atomic_op::Or)
    before = __atomic_fetch_or(object, operand, __ATOMIC_SEQ_CST);
  else if constexpr (Op == atomic_op::Xor)
    before = __atomic_fetch_xor(object, operand, __ATOMIC_SEQ_CST);
  else if constexpr (Op == atomic_op::Min || Op == atomic_op::UnsignedMin)
    before = __atomic_fetch_min(object, operand, __ATOMIC_SEQ_CST);
  else
    before = __atomic_fetch_max(object, operand, __ATOMIC_SEQ_CST);
  return before;
}

#endif

/// The weakest order that serves both outcomes of a compare-exchange.
constexpr memory_order covering_order(memory_order success, memory_order failure) {
  if (success == memory_order::seq_cst || failure == memory_order::seq_cst)
    return memory_order::seq_cst;
  if (failure != memory_order::acquire && failure != memory_order::acq_rel)
    return success;
  return success <= memory_order::acquire ? memory_order::acquire : memory_order::acq_rel;
}

} // namespace sycl::detail
