#pragma once

#include <sycl/access.hpp>
#include <sycl/detail/atomic_operations.hpp>

#include <cstddef>

namespace sycl {

template <memory_order Order> struct memory_order_traits {
  static constexpr bool is_split = Order != memory_order::relaxed && Order != memory_order::seq_cst;
  static constexpr memory_order read_order = is_split ? memory_order::acquire : Order;
  static constexpr memory_order write_order = is_split ? memory_order::release : Order;
};

template <typename T, memory_order DefaultOrder, memory_scope DefaultScope,
          access::address_space AddressSpace = access::address_space::generic_space>
class atomic_ref {
  static_assert((std::is_arithmetic_v<T> || std::is_pointer_v<T>) &&
                    (sizeof(T) == 4 || sizeof(T) == 8),
                "atomic_ref takes integers of 32 or 64 bits, float, double and pointers");
  using op = detail::atomic_op;

public:
  using value_type = T;
  using difference_type = std::conditional_t<std::is_pointer_v<T>, std::ptrdiff_t, T>;
  static constexpr size_t required_alignment = sizeof(T);
  static constexpr bool is_always_lock_free = true;
  static constexpr memory_order default_read_order = memory_order_traits<DefaultOrder>::read_order;
  static constexpr memory_order default_write_order =
      memory_order_traits<DefaultOrder>::write_order;
  static constexpr memory_order default_read_modify_write_order = DefaultOrder;
  static constexpr memory_scope default_scope = DefaultScope;

  explicit atomic_ref(T &object) noexcept : m_object(&object) {}
  atomic_ref(const atomic_ref &) noexcept = default;
  atomic_ref &operator=(const atomic_ref &) = delete;

  bool is_lock_free() const noexcept { return true; }

  DPCXX_INLINE void store(T operand, memory_order order = default_write_order,
                          memory_scope scope = DefaultScope) const noexcept {
    detail::atomic_apply<op::Store>(m_object, operand, order, scope);
  }
  DPCXX_INLINE T load(memory_order order = default_read_order,
                      memory_scope scope = DefaultScope) const noexcept {
    return detail::atomic_apply<op::Load>(m_object, T(), order, scope);
  }
  T operator=(T desired) const noexcept {
    store(desired);
    return desired;
  }
  operator T() const noexcept { return load(); }

#define DPCXX_COMPARE_EXCHANGE(name)                                                               \
  DPCXX_INLINE bool name(T &expected, T desired, memory_order success, memory_order failure,       \
                         memory_scope scope = DefaultScope) const noexcept {                       \
    return name(expected, desired, detail::covering_order(success, failure), scope);               \
  }                                                                                                \
  DPCXX_INLINE bool name(T &expected, T desired, memory_order order = DefaultOrder,                \
                         memory_scope scope = DefaultScope) const noexcept {                       \
    return detail::compare_exchange(m_object, expected, desired, order, scope);                    \
  }
  DPCXX_COMPARE_EXCHANGE(compare_exchange_weak)
  DPCXX_COMPARE_EXCHANGE(compare_exchange_strong)
#undef DPCXX_COMPARE_EXCHANGE

#define DPCXX_UPDATE(name, Operand, available, Op, value)                                          \
  DPCXX_INLINE T name(Operand operand, memory_order order = DefaultOrder,                          \
                      memory_scope scope = DefaultScope) const noexcept {                          \
    static_assert(available, #name " is not available for this type");                             \
    return detail::atomic_apply<Op>(m_object, value, order, scope);                                \
  }
  DPCXX_UPDATE(exchange, T, true, op::Exchange, operand)
  DPCXX_UPDATE(fetch_add, difference_type, true, op::Add, addend(operand))
  DPCXX_UPDATE(fetch_sub, difference_type, true, op::Add, addend(negated(operand)))
  DPCXX_UPDATE(fetch_and, T, std::is_integral_v<T>, op::And, operand)
  DPCXX_UPDATE(fetch_or, T, std::is_integral_v<T>, op::Or, operand)
  DPCXX_UPDATE(fetch_xor, T, std::is_integral_v<T>, op::Xor, operand)
  DPCXX_UPDATE(fetch_min, T, !std::is_pointer_v<T>,
               std::is_unsigned_v<T> ? op::UnsignedMin : op::Min, operand)
  DPCXX_UPDATE(fetch_max, T, !std::is_pointer_v<T>,
               std::is_unsigned_v<T> ? op::UnsignedMax : op::Max, operand)
#undef DPCXX_UPDATE

  T operator+=(difference_type operand) const noexcept { return sum(fetch_add(operand), operand); }
  T operator-=(difference_type operand) const noexcept { return *this += negated(operand); }
  T operator&=(T operand) const noexcept { return fetch_and(operand) & operand; }
  T operator|=(T operand) const noexcept { return fetch_or(operand) | operand; }
  T operator^=(T operand) const noexcept { return fetch_xor(operand) ^ operand; }
  T operator++(int) const noexcept { return fetch_add(1); }
  T operator--(int) const noexcept { return fetch_sub(1); }
  T operator++() const noexcept { return *this += 1; }
  T operator--() const noexcept { return *this -= 1; }

private:
  // Atomic integers wrap around, signed or not.
  static difference_type negated(difference_type value) noexcept {
    if constexpr (std::is_floating_point_v<T>)
      return -value;
    else
      return static_cast<difference_type>(0 - static_cast<detail::atomic_bits<T>>(value));
  }
  static T sum(T value, difference_type operand) noexcept {
    if constexpr (std::is_integral_v<T>)
      return static_cast<T>(static_cast<detail::atomic_bits<T>>(value) + operand);
    else
      return value + operand;
  }
  /// A pointer is added to as an integer, in bytes.
  static T addend(difference_type operand) noexcept {
    if constexpr (std::is_pointer_v<T>)
      return reinterpret_cast<T>(static_cast<size_t>(operand) * sizeof(std::remove_pointer_t<T>));
    else
      return operand;
  }

  T *m_object;
};

} // namespace sycl
