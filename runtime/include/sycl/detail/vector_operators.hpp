// The operators of `vec`, swizzles and `marray`. They are found through an empty base class, so a
// new vector type costs no declarations.
#pragma once

#include <sycl/detail/on_device.hpp>
#include <sycl/detail/vector_traits.hpp>

#include <utility>

namespace sycl::detail::vector_operators {

struct operand {};

/// Whether `Other` has the type of `Vector`, or is a single value for all its elements.
template <typename Vector, typename Other>
inline constexpr bool fits = is_vector<Vector> && (__is_same(whole_t<Vector>, whole_t<Other>) ||
                                                   is_single<Other, element_t<Vector>>);

template <typename A, typename B>
using result =
    std::enable_if_t<fits<A, B> || fits<B, A>, whole_t<std::conditional_t<fits<A, B>, A, B>>>;

template <typename A> using unary_result = std::enable_if_t<is_vector<A>, whole_t<A>>;

template <typename Vector> element_t<Vector> some_element();

template <char Operation, typename V>
inline constexpr bool works_in_pairs = __is_same(element_t<V>, half) && shape<V>::size % 2 == 0 &&
                                       (Operation == '+' || Operation == '-' || Operation == '*');

/// Whole words also let the loads and stores be as wide as the vector.
template <char Operation, typename V, typename A, typename B> V in_pairs(const A &a, const B &b) {
  struct words {
    uint32_t pairs[sizeof(V) / 4];
  };
  const auto words_of = [](const auto &operand) {
    if constexpr (__is_same(whole_t<std::decay_t<decltype(operand)>>, V))
      return __builtin_bit_cast(words, static_cast<const V &>(operand));
    else
      return __builtin_bit_cast(words, V(at<element_t<V>>(operand, 0)));
  };
  words x = words_of(a), y = words_of(b);
  for (size_t i = 0; i < sizeof(V) / 4; ++i)
    x.pairs[i] = DPCXX_DEVICE_OR_HOST(__dpcxx_half_pairs(Operation, x.pairs[i], y.pairs[i]), 0);
  return __builtin_bit_cast(V, x);
}

#define DPCXX_ARITHMETIC(op)                                                                       \
  template <typename A, typename B, typename V = result<A, B>,                                     \
            typename = decltype(some_element<V>() op some_element<V>())>                           \
  constexpr V operator op(const A &a, const B &b) {                                                \
    using T = element_t<V>;                                                                        \
    if constexpr (works_in_pairs<*#op, V>)                                                         \
      if (!__builtin_is_constant_evaluated() &&                                                    \
          DPCXX_DEVICE_OR_HOST(__dpcxx_target_has_half_pairs(), false))                            \
        return in_pairs<*#op, V>(a, b);                                                            \
    V values{};                                                                                    \
    for (int i = 0; i < shape<V>::size; ++i)                                                       \
      values[i] = static_cast<T>(at<T>(a, i) op at<T>(b, i));                                      \
    return values;                                                                                 \
  }                                                                                                \
  template <typename A, typename B = whole_t<std::decay_t<A>>, /* for a braced list */             \
            std::enable_if_t<fits<std::decay_t<A>, B>, int> = 0>                                   \
  constexpr auto operator op## =                                                                   \
      (A && a, const B &b)->decltype(a.assign(a op b), std::declval<A &>()) {                      \
    a.assign(a op b);                                                                              \
    return static_cast<A &>(a);                                                                    \
  }

#define DPCXX_COMPARISON(op)                                                                       \
  template <typename A, typename B, typename V = result<A, B>>                                     \
  constexpr mask_t<V> operator op(const A &a, const B &b) {                                        \
    using T = element_t<V>;                                                                        \
    mask_t<V> values{};                                                                            \
    for (int i = 0; i < shape<V>::size; ++i)                                                       \
      values[i] = truth_value<typename shape<V>::truth>(at<T>(a, i) op at<T>(b, i));               \
    return values;                                                                                 \
  }

#define DPCXX_UNARY(op)                                                                            \
  template <typename A, typename V = unary_result<A>, typename = decltype(op some_element<V>())>   \
  constexpr V operator op(const A &a) {                                                            \
    V values{};                                                                                    \
    for (int i = 0; i < shape<V>::size; ++i)                                                       \
      values[i] = static_cast<element_t<V>>(op a[i]);                                              \
    return values;                                                                                 \
  }

#define DPCXX_STEP(op, assignment)                                                                 \
  template <typename A, typename = unary_result<std::decay_t<A>>>                                  \
  constexpr auto operator op(A &&a)->decltype(a assignment 1) {                                    \
    return a assignment 1;                                                                         \
  }                                                                                                \
  template <typename A, typename V = unary_result<std::decay_t<A>>>                                \
  constexpr V operator op(A &&a, int) {                                                            \
    const V before = a;                                                                            \
    op a;                                                                                          \
    return before;                                                                                 \
  }

// clang-format off
DPCXX_ARITHMETIC(+) DPCXX_ARITHMETIC(-) DPCXX_ARITHMETIC(*) DPCXX_ARITHMETIC(/) DPCXX_ARITHMETIC(%)
DPCXX_ARITHMETIC(&) DPCXX_ARITHMETIC(|) DPCXX_ARITHMETIC(^)
DPCXX_ARITHMETIC(<<) DPCXX_ARITHMETIC(>>)
DPCXX_COMPARISON(==) DPCXX_COMPARISON(!=) DPCXX_COMPARISON(&&) DPCXX_COMPARISON(||)
DPCXX_COMPARISON(<) DPCXX_COMPARISON(>) DPCXX_COMPARISON(<=) DPCXX_COMPARISON(>=)
DPCXX_UNARY(+) DPCXX_UNARY(-) DPCXX_UNARY(~)
DPCXX_STEP(++, +=) DPCXX_STEP(--, -=)
#undef DPCXX_ARITHMETIC
#undef DPCXX_COMPARISON
#undef DPCXX_UNARY
#undef DPCXX_STEP

template <typename A, typename V = unary_result<A>> constexpr mask_t<V> operator!(const A &a) {
  return a == element_t<V>();
}
// clang-format on

} // namespace sycl::detail::vector_operators
