// The math functions on one `float` or `double`. Those on `float` never touch a `double`.
#pragma once

#include <sycl/detail/portable_math.hpp>

namespace sycl::detail::scalar {

#ifdef __SYCL_DEVICE_ONLY__
#define DPCXX_FROM_DEVICE(name)                                                                    \
  DPCXX_INLINE float name(float x) { return __dpcxx_##name##_f32(x); }                             \
  DPCXX_INLINE double name(double x) { return __dpcxx_##name##_f64(x); }
DPCXX_MATH_BUILTINS(DPCXX_FROM_DEVICE)
#undef DPCXX_FROM_DEVICE
DPCXX_INLINE float atan2pi(float y, float x) { return __dpcxx_atan2pi_f32(y, x); }
DPCXX_INLINE double atan2pi(double y, double x) { return __dpcxx_atan2pi_f64(y, x); }
#else
#define DPCXX_PORTABLE(name) using portable::name;
DPCXX_MATH_BUILTINS(DPCXX_PORTABLE)
#undef DPCXX_PORTABLE
using portable::atan2pi;
#endif

/// 1 - t^2 / (N (N + 1)) (1 - t^2 / ((N + 2) (N + 3)) (...)): what follows a term in the Taylor
/// series of the sine or cosine, relative to that term. It is long enough for t up to pi / 4.
template <int N, typename T> DPCXX_INLINE T series_from(T square) {
  constexpr T factor = T(1) / (N * (N + 1));
  if constexpr (N > (sizeof(T) == 4 ? 9 : 16))
    return 1;
  else
    return 1 - square * factor * series_from<N + 2>(square);
}

/// The sine of pi * `turn`, for a `turn` from 0 to 1/2. The series leave room in SYCL's bound for
/// the rounding of their argument, which a device's own sine and cosine need not.
template <typename T> T sine_in_first_quadrant(T turn, T complement) {
  const T t = pi<T> * (turn > T(0.25f) ? complement : turn), square = t * t;
  constexpr T sixth = T(1) / 6;
  return turn > T(0.25f) ? series_from<1>(square) : t - t * square * sixth * series_from<4>(square);
}

/// `x` less the nearest even integer. The subtraction is exact.
template <typename T> T modulo_two(T x) { return x - 2 * rint(x / 2); }

template <typename T> T sinpi(T x) {
  const T turn = modulo_two(x), size = fabs(turn);
  const T distance = size > T(0.5f) ? 1 - size : size;
  const T value = sine_in_first_quadrant(distance, T(0.5f) - distance);
  return copysign(value, value == 0 ? x : turn);
}
template <typename T> T cospi(T x) {
  const T size = fabs(modulo_two(x));
  const T distance = size > T(0.5f) ? 1 - size : size;
  const T value = sine_in_first_quadrant(T(0.5f) - distance, distance);
  return size > T(0.5f) ? -value : value;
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
  if (__FINITE_MATH_ONLY__)
    return pow(fabs(x), y);
  const bool undefined = !(x >= 0) || y != y || (y == 0 && (x == 0 || __builtin_isinf(x))) ||
                         (x == 1 && __builtin_isinf(y));
  return undefined ? not_a_number<T> : pow(fabs(x), y);
}

template <typename T> T pown(T x, int n) {
  // A float cannot hold every int, but it can hold each of these parts.
  const int rest = sizeof(T) == 4 && (n > 1 << 24 || n < -(1 << 24)) ? n % 256 : 0;
  const T power = pow(x, static_cast<T>(n - rest));
  if (__builtin_expect(rest != 0, 0))
    return power * pow(x, static_cast<T>(rest));
  return power;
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
  const bool is_pole = x <= 0 && x == floor(x);
  sign = is_pole ? 0 : x < 0 && modulo_two(floor(x)) != 0 ? -1 : 1;
  return lgamma(x);
}

/// SYCL promises seven bits of the quotient, and C only three. Taking a multiple of 128 * `y` from
/// `x` is exact and keeps those bits, and what is left is small enough to be divided.
template <typename T> T remquo(T x, T y, int &quotient) {
  const T divisor = fabs(y), reduced = fmod(fabs(x), 128 * divisor);
  const T rest = remainder(reduced, divisor);
  const int bits = rest == rest ? static_cast<int>(rint(reduced / divisor - rest / divisor)) : 0;
  quotient = ((x < 0) != (y < 0) ? -bits : bits) % 128;
  return __builtin_signbit(x) ? -rest : rest;
}

} // namespace sycl::detail::scalar
