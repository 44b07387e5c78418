// The math functions.
#pragma once

#include <sycl/detail/builtin_traits.hpp>
#include <sycl/detail/convert.hpp>
#include <sycl/detail/scalar_math.hpp>
#include <sycl/half.hpp>

#include <limits>

namespace sycl {

#define DPCXX_MATH_1(name) DPCXX_ELEMENTWISE(name, 1, as_float, scalar::name)
#define DPCXX_MATH_2(name) DPCXX_ELEMENTWISE(name, 2, as_float, scalar::name)
DPCXX_C_FUNCTIONS_1(DPCXX_MATH_1)
DPCXX_C_FUNCTIONS_2(DPCXX_MATH_2)
DPCXX_MATH_BUILTINS(DPCXX_MATH_1)
DPCXX_MATH_1(cospi)
DPCXX_MATH_1(sinpi)
DPCXX_MATH_1(tanpi)
DPCXX_MATH_2(atan2pi)
DPCXX_MATH_2(maxmag)
DPCXX_MATH_2(minmag)
DPCXX_MATH_2(powr)
#undef DPCXX_MATH_1
#undef DPCXX_MATH_2

namespace detail {

/// The `Result` whose element i is `element(i)`.
template <typename Result, typename Function> Result generate(Function element) {
  if constexpr (is_vector<Result>) {
    Result result{};
    for (int i = 0; i < shape<Result>::size; ++i)
      result[i] = static_cast<element_t<Result>>(element(i));
    return result;
  } else {
    return static_cast<Result>(element(0));
  }
}

/// Like `generate`, for a `function(i, second)` with a second result, which goes to `*output`.
template <typename Result, typename Second, typename Pointer, typename Function>
Result generate_two(Pointer output, Function function) {
  return generate<Result>([&](int i) {
    Second second;
    const auto first = function(i, second);
    if constexpr (is_vector<Result>)
      (*output)[i] = second;
    else
      *output = second;
    return first;
  });
}

template <typename Vector> using wide_element = widened<element_t<Vector>>;

/// Computing in `float` would round twice.
template <typename T> DPCXX_INLINE T narrow_fma(T a, T b, T c) {
  const auto x = __builtin_bit_cast(uint16_t, a), y = __builtin_bit_cast(uint16_t, b),
             z = __builtin_bit_cast(uint16_t, c);
  if constexpr (__is_same(T, half))
    return __builtin_bit_cast(T, static_cast<uint16_t>(DPCXX_NARROW(fma_half, x, y, z)));
  else
    return __builtin_bit_cast(T, static_cast<uint16_t>(DPCXX_NARROW(fma_bfloat16, x, y, z)));
}

} // namespace detail

#define DPCXX_MULTIPLY_ADD(name)                                                                   \
  template <typename... A, typename R = detail::as_float<detail::common_t<3, A...>>>               \
  R name(A... a) {                                                                                 \
    using T = detail::element_t<R>;                                                                \
    if constexpr (detail::is_narrow_float<T>)                                                      \
      return detail::generate<R>(                                                                  \
          [&](int i) { return detail::narrow_fma(detail::at<T>(a, i)...); });                      \
    else                                                                                           \
      return detail::elementwise<R, A...>::template apply<detail::scalar::name>(a...);             \
  }
DPCXX_MULTIPLY_ADD(fma)
DPCXX_MULTIPLY_ADD(mad)
#undef DPCXX_MULTIPLY_ADD

#define DPCXX_WITH_INTEGER(name)                                                                   \
  template <typename X, typename K, typename R = detail::float_result<X>> R name(X x, K k) {       \
    return detail::generate<R>([&](int i) {                                                        \
      return detail::scalar::name(detail::at<detail::wide_element<R>>(x, i),                       \
                                  detail::at<int>(k, i));                                          \
    });                                                                                            \
  }
DPCXX_WITH_INTEGER(ldexp)
DPCXX_WITH_INTEGER(pown)
DPCXX_WITH_INTEGER(rootn)
#undef DPCXX_WITH_INTEGER

#define DPCXX_WITH_OUTPUT(name, Second)                                                            \
  template <typename X, typename Pointer, typename R = detail::float_result<X>>                    \
  R name(X x, Pointer output) {                                                                    \
    using T = detail::wide_element<R>;                                                             \
    return detail::generate_two<R, Second>(output, [&](int i, Second &second) {                    \
      return detail::scalar::name(detail::at<T>(x, i), second);                                    \
    });                                                                                            \
  }
DPCXX_WITH_OUTPUT(frexp, int)
DPCXX_WITH_OUTPUT(lgamma_r, int)
DPCXX_WITH_OUTPUT(modf, T)
DPCXX_WITH_OUTPUT(sincos, T)
#undef DPCXX_WITH_OUTPUT

template <typename X, typename Pointer, typename R = detail::float_result<X>>
R fract(X x, Pointer whole) {
  using T = detail::wide_element<R>;
  return detail::generate_two<R, T>(whole, [&](int i, T &below) {
    const T value = detail::at<T>(x, i);
    below = detail::scalar::floor(value);
    if (value == 0 || __builtin_isinf(value))
      return detail::scalar::copysign(T(0), value);
    const T limit = detail::next_float(detail::element_t<R>(1), false);
    return value - below > limit ? limit : value - below;
  });
}

template <typename X, typename Y, typename Pointer, typename R = detail::float_result<X, Y>>
R remquo(X x, Y y, Pointer quotient) {
  using T = detail::wide_element<R>;
  return detail::generate_two<R, int>(quotient, [&](int i, int &bits) {
    return detail::scalar::remquo(detail::at<T>(x, i), detail::at<T>(y, i), bits);
  });
}

// In the specification, the one template argument of these functions' scalar forms is the pointer.
#define DPCXX_WITH_NAMED_POINTER(name)                                                             \
  template <typename Pointer, typename X, typename = decltype(*std::declval<Pointer>())>           \
  auto name(X x, std::remove_cv_t<Pointer> output) {                                               \
    return sycl::name(x, output);                                                                  \
  }
DPCXX_WITH_NAMED_POINTER(fract)
DPCXX_WITH_NAMED_POINTER(frexp)
DPCXX_WITH_NAMED_POINTER(lgamma_r)
DPCXX_WITH_NAMED_POINTER(modf)
DPCXX_WITH_NAMED_POINTER(sincos)
#undef DPCXX_WITH_NAMED_POINTER

template <typename Pointer, typename X, typename Y, typename = decltype(*std::declval<Pointer>())>
auto remquo(X x, Y y, std::remove_cv_t<Pointer> quotient) {
  return sycl::remquo(x, y, quotient);
}

template <typename... A, typename R = detail::as_float<detail::common_t<1, A...>>>
detail::with_element<R, int> ilogb(A... x) {
  return detail::generate<detail::with_element<R, int>>(
      [&](int i) { return detail::scalar::ilogb(detail::at<detail::wide_element<R>>(x, i)...); });
}

template <typename... A, typename R = detail::as_float<detail::common_t<2, A...>>>
R nextafter(A... a) {
  using T = detail::element_t<R>;
  const auto step = [](T x, T y) -> T {
    return x < y || x > y ? detail::next_float(x, x < y) : x == y ? y : x + y;
  };
  return detail::generate<R>([&](int i) { return step(detail::at<T>(a, i)...); });
}

template <typename Code, typename Codes = detail::as_integer<typename detail::number<Code>::type>,
          typename Bits = detail::element_t<Codes>>
auto nan(Code code) {
  using T = std::conditional_t<sizeof(Bits) == 2, half,
                               std::conditional_t<sizeof(Bits) == 4, float, double>>;
  using U = detail::unsigned_of_size<sizeof(T)>;
  // All of the exponent, and the first bit of the fraction.
  constexpr U payload = (U(1) << (std::numeric_limits<T>::digits - 2)) - 1;
  constexpr U quiet = (U(-1) >> 1) & ~payload;
  return detail::generate<detail::with_element<Codes, T>>([&](int i) {
    return __builtin_bit_cast(T, static_cast<U>(quiet | (detail::at<U>(code, i) & payload)));
  });
}

} // namespace sycl
