// The math functions on one `float` or `double`. Those on `float` never touch a `double`.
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
/// The functions of one and of two numbers that are C's own.
#define DPCXX_C_FUNCTIONS_1(X)                                                                     \
  X(acos) X(acosh) X(asin) X(asinh) X(atan) X(atanh) X(cbrt) X(ceil) X(cos) X(cosh) X(erf) X(erfc) \
  X(exp) X(exp2) X(exp10) X(expm1) X(fabs) X(floor) X(lgamma) X(log) X(log2) X(log10) X(log1p)     \
  X(logb) X(rint) X(round) X(sin) X(sinh) X(sqrt) X(tan) X(tanh) X(tgamma) X(trunc)
#define DPCXX_C_FUNCTIONS_2(X)                                                                     \
  X(atan2) X(copysign) X(fdim) X(fmax) X(fmin) X(fmod) X(hypot) X(pow) X(remainder)
// clang-format on
DPCXX_C_FUNCTIONS_1(DPCXX_FROM_C_1)
DPCXX_C_FUNCTIONS_2(DPCXX_FROM_C_2)
#undef DPCXX_FROM_C_1
#undef DPCXX_FROM_C_2

#define DPCXX_FROM_C(T, suffix, rsqrt_on_device)                                                   \
  DPCXX_INLINE T fma(T a, T b, T c) { return __builtin_fma##suffix(a, b, c); }                     \
  DPCXX_INLINE T ldexp(T x, int k) { return __builtin_ldexp##suffix(x, k); }                       \
  DPCXX_INLINE int ilogb(T x) { return __builtin_ilogb##suffix(x); }                               \
  DPCXX_INLINE T frexp(T x, int &exponent) { return __builtin_frexp##suffix(x, &exponent); }       \
  DPCXX_INLINE T remquo(T x, T y, int &quotient) {                                                 \
    return __builtin_remquo##suffix(x, y, &quotient);                                              \
  }                                                                                                \
  DPCXX_INLINE T rsqrt(T x) { return DPCXX_DEVICE_OR_HOST(rsqrt_on_device(x), 1 / sqrt(x)); }
DPCXX_FROM_C(float, f, __dpcxx_rsqrt_f32)
DPCXX_FROM_C(double, , __dpcxx_rsqrt_f64)
#undef DPCXX_FROM_C

template <typename T> inline constexpr T pi = static_cast<T>(3.14159265358979323846);
template <typename T> inline constexpr T not_a_number = __builtin_bit_cast(float, 0x7fc00000);

template <typename T> T acospi(T x) { return acos(x) / pi<T>; }
template <typename T> T asinpi(T x) { return asin(x) / pi<T>; }
template <typename T> T atanpi(T x) { return atan(x) / pi<T>; }
template <typename T> T atan2pi(T y, T x) { return atan2(y, x) / pi<T>; }

/// `x` less the nearest even integer. The subtraction is exact.
template <typename T> T modulo_two(T x) { return x - 2 * rint(x / 2); }

template <typename T> T sinpi(T x) {
  const T turn = modulo_two(x);
  const T distance = fabs(turn) > T(0.5f) ? 1 - fabs(turn) : fabs(turn);
  const T value = distance > T(0.25f) ? cos(pi<T> * (T(0.5f) - distance)) : sin(pi<T> * distance);
  return copysign(value, value == 0 ? x : turn);
}
template <typename T> T cospi(T x) {
  const T turn = fabs(modulo_two(x));
  return turn < T(0.25f) ? cos(pi<T> * turn) : sinpi(T(0.5f) - turn);
}
template <typename T> T tanpi(T x) { return sinpi(x) / cospi(x); }

template <typename T> T mad(T a, T b, T c) { return a * b + c; }
template <typename T> T maxmag(T x, T y) {
  return fabs(x) > fabs(y) ? x : fabs(y) > fabs(x) ? y : fmax(x, y);
}
template <typename T> T minmag(T x, T y) {
  return fabs(x) < fabs(y) ? x : fabs(y) < fabs(x) ? y : fmin(x, y);
}

/// Unlike `pow`, undefined wherever exp(y log x) is.
template <typename T> T powr(T x, T y) {
  const bool undefined = !(x >= 0) || y != y || (y == 0 && (x == 0 || __builtin_isinf(x))) ||
                         (x == 1 && __builtin_isinf(y));
  return undefined ? not_a_number<T> : pow(fabs(x), y);
}

template <typename T> T pown(T x, int n) {
  // A float cannot hold every int, but it can hold each of these parts.
  const int rest = sizeof(T) == 4 && (n > 1 << 24 || n < -(1 << 24)) ? n % 256 : 0;
  const T power = pow(x, static_cast<T>(n - rest));
  return rest == 0 ? power : power * pow(x, static_cast<T>(rest));
}

template <typename T> T rootn(T x, int n) {
  const bool odd = n & 1;
  if (n == 0 || (x < 0 && !odd))
    return not_a_number<T>;
  const T degree = static_cast<T>(n);
  const T exponent = 1 / degree;
  T root = pow(fabs(x), exponent);
  // The logarithm of x magnifies the rounding error of the exponent.
  if (root != 0 && __builtin_isfinite(root))
    root = fma(root, fma(-exponent, degree, T(1)) * exponent * log(fabs(x)), root);
  return odd ? copysign(root, x) : root;
}

template <typename T> T modf(T x, T &whole) {
  whole = trunc(x);
  return copysign(__builtin_isinf(x) ? T(0) : x - whole, x);
}
template <typename T> T sincos(T x, T &cosine) {
  cosine = cos(x);
  return sin(x);
}
template <typename T> T lgamma_r(T x, int &sign) {
  const bool negative = x == 0 ? __builtin_signbit(x) : x < 0 && modulo_two(floor(x)) != 0;
  sign = negative ? -1 : 1;
  return lgamma(x);
}

} // namespace sycl::detail::scalar
