// The relational functions.
#pragma once

#include <sycl/math/floating_point.hpp>

#include <limits>

namespace sycl {

/// Defines `name` from an expression in the elements `x[0]` and `x[1]`, whose own type is `T`.
#define DPCXX_RELATION(name, arity, expression)                                                    \
  template <typename... A, typename V = detail::as_float<detail::common_t<arity, A...>>>           \
  detail::mask_t<V> name(A... a) {                                                                 \
    using T = detail::element_t<V>;                                                                \
    return detail::generate<detail::mask_t<V>>([&](int i) {                                        \
      const detail::widened<T> x[] = {detail::at<T>(a, i)...};                                     \
      return detail::truth_value<typename detail::shape<V>::truth>(expression);                    \
    });                                                                                            \
  }
DPCXX_RELATION(isequal, 2, x[0] == x[1])
DPCXX_RELATION(isnotequal, 2, x[0] != x[1])
DPCXX_RELATION(isgreater, 2, x[0] > x[1])
DPCXX_RELATION(isgreaterequal, 2, x[0] >= x[1])
DPCXX_RELATION(isless, 2, x[0] < x[1])
DPCXX_RELATION(islessequal, 2, x[0] <= x[1])
DPCXX_RELATION(islessgreater, 2, x[0]<x[1] || x[0]> x[1])
DPCXX_RELATION(isordered, 2, !__builtin_isunordered(x[0], x[1]))
DPCXX_RELATION(isunordered, 2, __builtin_isunordered(x[0], x[1]))
DPCXX_RELATION(isfinite, 1, __builtin_isfinite(x[0]))
DPCXX_RELATION(isinf, 1, __builtin_isinf(x[0]))
DPCXX_RELATION(isnan, 1, __builtin_isnan(x[0]))
DPCXX_RELATION(isnormal, 1,
               __builtin_isfinite(x[0]) &&
                   detail::scalar::fabs(x[0]) >= (std::numeric_limits<T>::min)())
DPCXX_RELATION(signbit, 1, __builtin_signbit(x[0]))
#undef DPCXX_RELATION

namespace detail {

/// A mask's element is set if it is `true`, or if its highest bit is.
template <typename Mask> bool is_set(const Mask &mask, int index) {
  using T = element_t<Mask>;
  if constexpr (__is_same(T, bool))
    return at<bool>(mask, index);
  else
    return at<std::make_signed_t<T>>(mask, index) < 0;
}

template <typename Mask> int count_set(const Mask &mask) {
  int count = 0;
  for (int i = 0; i < shape<Mask>::size; ++i)
    count += is_set(mask, i);
  return count;
}

/// `int` for a `vec`, else `bool`.
template <typename Mask>
using vote_t =
    std::conditional_t<__is_same(typename shape<as_integer<Mask>>::truth, bool), bool, int>;

} // namespace detail

template <typename Mask> detail::vote_t<Mask> any(Mask x) { return detail::count_set(x) != 0; }
template <typename Mask> detail::vote_t<Mask> all(Mask x) {
  return detail::count_set(x) == detail::shape<Mask>::size;
}

template <typename A, typename B, typename C,
          typename V = detail::as_number<detail::common_t<3, A, B, C>>>
V bitselect(A a, B b, C c) {
  using T = detail::element_t<V>;
  using Bits = detail::unsigned_of_size<sizeof(T)>;
  return detail::generate<V>([&](int i) {
    const auto bits = [i](const auto &x) { return __builtin_bit_cast(Bits, detail::at<T>(x, i)); };
    return __builtin_bit_cast(T, static_cast<Bits>((bits(a) & ~bits(c)) | (bits(b) & bits(c))));
  });
}

template <typename A, typename B, typename Mask,
          typename V = detail::as_number<detail::common_t<2, A, B>>>
V select(A a, B b, Mask mask) {
  using T = detail::element_t<V>;
  if constexpr (detail::is_vector<Mask>)
    return detail::generate<V>(
        [&](int i) { return detail::is_set(mask, i) ? detail::at<T>(b, i) : detail::at<T>(a, i); });
  else
    return mask ? V(b) : V(a);
}

} // namespace sycl
