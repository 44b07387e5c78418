// Arithmetic and comparisons of `half`. The forms with a 2 work on both elements of a `half2`.
#pragma once

#include <sycl/aliases.hpp>
#include <sycl/math/floating_point.hpp>
#include <sycl/math/relational.hpp>
#include <sycl/vec.hpp>

#include <limits>

namespace sycl::detail {

/// A NaN gives 0.
inline half saturate_half(half x) {
  return sycl::isnan(x) || x <= 0 ? half(0) : x < 1 ? x : half(1);
}
inline half rectify_half(half x) { return !sycl::isnan(x) && x < 0 ? half(0) : x; }

/// Of two zeros the negative one is the smaller. A NaN loses against a number.
inline half extreme_half(bool wants_larger, half x, half y) {
  if (sycl::isnan(x) || sycl::isnan(y))
    return sycl::isnan(x) ? y : x;
  return (x == y ? !sycl::signbit(x) : x > y) == wants_larger ? x : y;
}

} // namespace sycl::detail

namespace sycl::ext::intel::math {

// All are templates, so that a file pays only for those that it calls.
#define DPCXX_UNARY(name, pair, ...)                                                               \
  template <typename = half> auto name(half x) { return __VA_ARGS__; }                             \
  template <typename H = half> vec<H, 2> pair(const half2 &x) {                                    \
    return {H(name<H>(x[0])), H(name<H>(x[1]))};                                                   \
  }
#define DPCXX_BINARY(name, pair, ...)                                                              \
  template <typename = half> auto name(half x, half y) { return __VA_ARGS__; }                     \
  template <typename H = half> vec<H, 2> pair(const half2 &x, const half2 &y) {                    \
    return {H(name<H>(x[0], y[0])), H(name<H>(x[1], y[1]))};                                       \
  }
#define DPCXX_TERNARY(name, pair, ...)                                                             \
  template <typename = half> half name(half x, half y, half z) { return __VA_ARGS__; }             \
  template <typename H = half> vec<H, 2> pair(const half2 &x, const half2 &y, const half2 &z) {    \
    return {name<H>(x[0], y[0], z[0]), name<H>(x[1], y[1], z[1])};                                 \
  }
#define DPCXX_ARITHMETIC(name, op)                                                                 \
  template <typename = half> half name(half x, half y) { return x op y; }                          \
  template <typename H = half> vec<H, 2> name##2(const half2 &x, const half2 &y) {                 \
    return vec<H, 2>(x) op y;                                                                      \
  }                                                                                                \
  DPCXX_BINARY(name##_sat, name##2_sat, sycl::detail::saturate_half(x op y))
// A pair's results are 1 or 0, and `hb…2` says whether both hold.
#define DPCXX_PREDICATE(name, ...)                                                                 \
  DPCXX_BINARY(h##name, h##name##2, __VA_ARGS__)                                                   \
  template <typename H = half> bool hb##name##2(const half2 &x, const half2 &y) {                  \
    return h##name<H>(x[0], y[0]) && h##name<H>(x[1], y[1]);                                       \
  }
// With a NaN, only the "unordered" form holds.
#define DPCXX_COMPARISON(name, op)                                                                 \
  DPCXX_PREDICATE(name, !sycl::isnan(x) && !sycl::isnan(y) && x op y)                              \
  DPCXX_PREDICATE(name##u, sycl::isnan(x) || sycl::isnan(y) || x op y)
#define DPCXX_EXTREME(name, wants_larger)                                                          \
  DPCXX_BINARY(name, name##2, sycl::detail::extreme_half(wants_larger, x, y))                      \
  DPCXX_BINARY(name##_nan, name##2_nan,                                                            \
               sycl::isnan(x) || sycl::isnan(y) ? std::numeric_limits<half>::quiet_NaN()           \
                                                : name(x, y))

// clang-format off
DPCXX_ARITHMETIC(hadd, +) DPCXX_ARITHMETIC(hsub, -) DPCXX_ARITHMETIC(hmul, *)
DPCXX_COMPARISON(eq, ==) DPCXX_COMPARISON(ne, !=)
DPCXX_COMPARISON(lt, <) DPCXX_COMPARISON(le, <=) DPCXX_COMPARISON(gt, >) DPCXX_COMPARISON(ge, >=)
DPCXX_EXTREME(hmax, true) DPCXX_EXTREME(hmin, false)
    // clang-format on
    DPCXX_BINARY(hdiv, h2div, x / y) DPCXX_UNARY(habs, habs2, sycl::fabs(x))
        DPCXX_UNARY(hneg, hneg2, -x) DPCXX_UNARY(hisnan, hisnan2, sycl::isnan(x))
            DPCXX_TERNARY(hfma, hfma2, sycl::fma(x, y, z))
                DPCXX_TERNARY(hfma_sat, hfma2_sat, sycl::detail::saturate_half(hfma(x, y, z)))
                    DPCXX_TERNARY(hfma_relu, hfma2_relu, sycl::detail::rectify_half(hfma(x, y, z)))
#undef DPCXX_EXTREME
#undef DPCXX_COMPARISON
#undef DPCXX_PREDICATE
#undef DPCXX_ARITHMETIC
#undef DPCXX_TERNARY
#undef DPCXX_BINARY
#undef DPCXX_UNARY

                        template <typename = half>
                        bool hisinf(half x) {
  return sycl::isinf(x);
}

/// `x * y + z`, where each pair is a complex number.
template <typename H = half> vec<H, 2> hcmadd(const half2 &x, const half2 &y, const half2 &z) {
  return {hfma<H>(-x[1], y[1], hfma<H>(x[0], y[0], z[0])),
          hfma<H>(x[1], y[0], hfma<H>(x[0], y[1], z[1]))};
}

} // namespace sycl::ext::intel::math
