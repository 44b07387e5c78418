// The function objects of reductions and group algorithms, and their identities.
#pragma once

#include <sycl/detail/vector_traits.hpp>

#include <functional>
#include <limits>
#include <type_traits>

namespace sycl {

template <typename T = void> using plus = std::plus<T>;
template <typename T = void> using multiplies = std::multiplies<T>;
template <typename T = void> using bit_and = std::bit_and<T>;
template <typename T = void> using bit_or = std::bit_or<T>;
template <typename T = void> using bit_xor = std::bit_xor<T>;

namespace detail {
/// The result of a logical operator, in the type of its operands.
template <typename T, typename Mask> constexpr T as_operand(const Mask &mask) {
  if constexpr (is_vector<T>) {
    T result{};
    for (int i = 0; i < shape<T>::size; ++i)
      result[i] = at<element_t<T>>(mask, i);
    return result;
  } else {
    return static_cast<T>(mask);
  }
}
} // namespace detail

template <typename T = void> struct logical_and {
  constexpr T operator()(const T &x, const T &y) const { return detail::as_operand<T>(x && y); }
};
template <> struct logical_and<void> : std::logical_and<void> {};

template <typename T = void> struct logical_or {
  constexpr T operator()(const T &x, const T &y) const { return detail::as_operand<T>(x || y); }
};
template <> struct logical_or<void> : std::logical_or<void> {};

namespace detail {

/// `y` where it comes before `x` in the order, else `x`; element by element for vectors.
template <bool Descending, typename T> constexpr T first_in_order(const T &x, const T &y) {
  if constexpr (is_vector<T>) {
    T result = x;
    for (int i = 0; i < shape<T>::size; ++i)
      result[i] = first_in_order<Descending>(x[i], y[i]);
    return result;
  } else if constexpr (Descending) {
    return x < y ? y : x;
  } else {
    return y < x ? y : x;
  }
}

} // namespace detail

template <typename T = void> struct minimum {
  constexpr T operator()(const T &x, const T &y) const {
    return detail::first_in_order<false>(x, y);
  }
};
template <> struct minimum<void> {
  using is_transparent = void;
  template <typename T, typename U> constexpr auto operator()(const T &x, const U &y) const {
    return detail::first_in_order<false, std::common_type_t<T, U>>(x, y);
  }
};

template <typename T = void> struct maximum {
  constexpr T operator()(const T &x, const T &y) const {
    return detail::first_in_order<true>(x, y);
  }
};
template <> struct maximum<void> {
  using is_transparent = void;
  template <typename T, typename U> constexpr auto operator()(const T &x, const U &y) const {
    return detail::first_in_order<true, std::common_type_t<T, U>>(x, y);
  }
};

namespace detail {

enum class operation {
  unknown,
  plus,
  multiplies,
  bit_and,
  bit_or,
  bit_xor,
  logical_and,
  logical_or,
  minimum,
  maximum
};

/// Which of the standard operations a function object is.
template <typename Function> inline constexpr operation operation_of = operation::unknown;
#define DPCXX_OPERATION(space, name)                                                               \
  template <typename T> inline constexpr operation operation_of<space::name<T>> = operation::name;
DPCXX_OPERATION(std, plus)
DPCXX_OPERATION(std, multiplies)
DPCXX_OPERATION(std, bit_and)
DPCXX_OPERATION(std, bit_or)
DPCXX_OPERATION(std, bit_xor)
DPCXX_OPERATION(std, logical_and)
DPCXX_OPERATION(std, logical_or)
DPCXX_OPERATION(sycl, logical_and)
DPCXX_OPERATION(sycl, logical_or)
DPCXX_OPERATION(sycl, minimum)
DPCXX_OPERATION(sycl, maximum)
#undef DPCXX_OPERATION

/// Recognises `std::complex` without its header.
template <typename T, typename = void> inline constexpr bool is_complex = false;
template <typename T>
inline constexpr bool
    is_complex<T, decltype(void(T(std::declval<typename T::value_type>()).imag()))> = true;

template <typename T> constexpr bool has_identity(operation kind) {
  using element = element_t<T>;
  switch (kind) {
  case operation::unknown:
    return false;
  case operation::bit_and:
  case operation::bit_or:
  case operation::bit_xor:
    return std::is_integral_v<element>;
  case operation::logical_and:
  case operation::logical_or:
    return std::is_same_v<element, bool>;
  default:
    return std::is_arithmetic_v<element> || is_narrow_float<element> ||
           (is_complex<element> && (kind == operation::plus || kind == operation::multiplies));
  }
}

template <operation Kind, typename T> constexpr T identity() {
  using element = element_t<T>;
  using limits = std::numeric_limits<element>;
  if constexpr (is_vector<T>)
    return T(identity<Kind, element>());
  else if constexpr (Kind == operation::multiplies || Kind == operation::logical_and)
    return T(1);
  else if constexpr (Kind == operation::bit_and)
    return static_cast<T>(-1);
  else if constexpr (Kind != operation::minimum && Kind != operation::maximum)
    return T(0);
#if !__FINITE_MATH_ONLY__
  else if constexpr (limits::has_infinity)
    return Kind == operation::minimum ? limits::infinity() : -limits::infinity();
#endif
  else
    return Kind == operation::minimum ? (limits::max)() : limits::lowest();
}

/// Also for logical operations on numbers, which have no known identity by the specification.
template <typename Function, typename T> constexpr T identity_of() {
  static_assert(operation_of<Function> != operation::unknown,
                "this operation has no known identity: pass an initial value");
  return identity<operation_of<Function>, T>();
}

template <operation Kind, typename T, bool = has_identity<T>(Kind)> struct identity_value {};
template <operation Kind, typename T> struct identity_value<Kind, T, true> {
  static constexpr T value = identity<Kind, T>();
};

} // namespace detail

template <typename BinaryOperation, typename AccumulatorT>
struct has_known_identity : std::bool_constant<detail::has_identity<std::decay_t<AccumulatorT>>(
                                detail::operation_of<std::decay_t<BinaryOperation>>)> {};
template <typename BinaryOperation, typename AccumulatorT>
inline constexpr bool has_known_identity_v =
    has_known_identity<BinaryOperation, AccumulatorT>::value;

template <typename BinaryOperation, typename AccumulatorT>
struct known_identity : detail::identity_value<detail::operation_of<std::decay_t<BinaryOperation>>,
                                               std::decay_t<AccumulatorT>> {};
template <typename BinaryOperation, typename AccumulatorT>
inline constexpr AccumulatorT known_identity_v =
    known_identity<BinaryOperation, AccumulatorT>::value;

namespace ext::oneapi {
using sycl::bit_and;
using sycl::bit_or;
using sycl::bit_xor;
using sycl::maximum;
using sycl::minimum;
using sycl::multiplies;
using sycl::plus;
} // namespace ext::oneapi

} // namespace sycl
