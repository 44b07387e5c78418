// C's math functions, overloaded for `float` and `double`. The device libraries use them too.
#pragma once

#include <sycl/detail/on_device.hpp>

namespace sycl::detail::scalar {

#define DPCXX_FROM_C_1(name)                                                                       \
  DPCXX_INLINE float name(float x) { return __builtin_##name##f(x); }                              \
  DPCXX_INLINE double name(double x) { return __builtin_##name(x); }
#define DPCXX_FROM_C_2(name)                                                                       \
  DPCXX_INLINE float name(float x, float y) { return __builtin_##name##f(x, y); }                  \
  DPCXX_INLINE double name(double x, double y) { return __builtin_##name(x, y); }

// clang-format off
/// The functions of one and of two numbers that SYCL takes from C as they are.
#define DPCXX_C_FUNCTIONS_1(X)                                                                     \
  X(acos) X(acosh) X(asin) X(asinh) X(atan) X(atanh) X(ceil) X(cos) X(cosh) X(erf) X(erfc) X(exp)  \
  X(exp2) X(exp10) X(expm1) X(fabs) X(floor) X(lgamma) X(log) X(log2) X(log10) X(log1p) X(logb)    \
  X(rint) X(round) X(sin) X(sinh) X(sqrt) X(tan) X(tanh) X(tgamma) X(trunc)
#define DPCXX_C_FUNCTIONS_2(X)                                                                     \
  X(atan2) X(copysign) X(fdim) X(fmax) X(fmin) X(fmod) X(hypot) X(pow) X(remainder)
// clang-format on
DPCXX_C_FUNCTIONS_1(DPCXX_FROM_C_1)
DPCXX_C_FUNCTIONS_2(DPCXX_FROM_C_2)
#undef DPCXX_FROM_C_1
#undef DPCXX_FROM_C_2

#define DPCXX_FROM_C(T, suffix)                                                                    \
  DPCXX_INLINE T fma(T a, T b, T c) { return __builtin_fma##suffix(a, b, c); }                     \
  DPCXX_INLINE T ldexp(T x, int k) { return __builtin_ldexp##suffix(x, k); }                       \
  DPCXX_INLINE int ilogb(T x) { return __builtin_ilogb##suffix(x); }                               \
  DPCXX_INLINE T frexp(T x, int &exponent) {                                                       \
    const T fraction = __builtin_frexp##suffix(x, &exponent);                                      \
    exponent = __builtin_isfinite(x) ? exponent : 0;                                               \
    return fraction;                                                                               \
  }
DPCXX_FROM_C(float, f)
DPCXX_FROM_C(double, )
#undef DPCXX_FROM_C

template <typename T> inline constexpr T pi = static_cast<T>(3.14159265358979323846);
template <typename T> inline constexpr T not_a_number = __builtin_bit_cast(float, 0x7fc00000);

} // namespace sycl::detail::scalar
