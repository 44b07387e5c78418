// The C library's math functions that the libraries of both vendors have. One file of a GPU's
// library includes this, after it has defined `isFastMath` and the macros that spell the vendor's
// names: DPCXX_VENDOR_FLOAT, DPCXX_VENDOR_DOUBLE, and DPCXX_VENDOR_FAST for an approximation.
#pragma once
// NOLINTBEGIN(misc-definitions-in-headers): a library includes this once.

#include "runtime/devicelib/common/portable_builtins.hpp"

#define DPCXX_FORWARD(Result, name, target, parameters, arguments)                                 \
  Result target parameters noexcept;                                                               \
  Result name parameters noexcept { return target arguments; }

#define DPCXX_UNARY_TO(Float, Double, name)                                                        \
  DPCXX_FORWARD(Float, name##f, DPCXX_VENDOR_FLOAT(name), (float x), (x))                          \
  DPCXX_FORWARD(Double, name, DPCXX_VENDOR_DOUBLE(name), (double x), (x))
#define DPCXX_UNARY(name) DPCXX_UNARY_TO(float, double, name)

#define DPCXX_BINARY_WITH(Float, Double, name)                                                     \
  DPCXX_FORWARD(float, name##f, DPCXX_VENDOR_FLOAT(name), (float x, Float y), (x, y))              \
  DPCXX_FORWARD(double, name, DPCXX_VENDOR_DOUBLE(name), (double x, Double y), (x, y))
#define DPCXX_BINARY(name) DPCXX_BINARY_WITH(float, double, name)

#define DPCXX_BUILTIN(name)                                                                        \
  DPCXX_FORWARD(float, __dpcxx_##name##_f32, DPCXX_VENDOR_FLOAT(name), (float x), (x))             \
  DPCXX_FORWARD(double, __dpcxx_##name##_f64, DPCXX_VENDOR_DOUBLE(name), (double x), (x))

/// Fast math takes the hardware's approximation for `float`.
#define DPCXX_APPROXIMABLE(name)                                                                   \
  DPCXX_FORWARD(double, name, DPCXX_VENDOR_DOUBLE(name), (double x), (x))                          \
  float DPCXX_VENDOR_FLOAT(name)(float) noexcept;                                                  \
  float DPCXX_VENDOR_FAST(name)(float) noexcept;                                                   \
  float name##f(float x) noexcept {                                                                \
    return isFastMath() ? DPCXX_VENDOR_FAST(name)(x) : DPCXX_VENDOR_FLOAT(name)(x);                \
  }

static int clampExponent(long exponent) {
  constexpr long Limit = 1 << 16;
  return static_cast<int>(exponent < -Limit ? -Limit : exponent > Limit ? Limit : exponent);
}

extern "C" {

// clang-format off
DPCXX_APPROXIMABLE(sin) DPCXX_APPROXIMABLE(cos) DPCXX_APPROXIMABLE(tan)
DPCXX_APPROXIMABLE(exp) DPCXX_APPROXIMABLE(exp10)
DPCXX_APPROXIMABLE(log) DPCXX_APPROXIMABLE(log2) DPCXX_APPROXIMABLE(log10)

DPCXX_UNARY(asin) DPCXX_UNARY(acos) DPCXX_UNARY(atan) DPCXX_UNARY(sinh) DPCXX_UNARY(cosh)
DPCXX_UNARY(tanh) DPCXX_UNARY(asinh) DPCXX_UNARY(acosh) DPCXX_UNARY(atanh) DPCXX_UNARY(sinpi)
DPCXX_UNARY(cospi) DPCXX_UNARY(exp2) DPCXX_UNARY(expm1) DPCXX_UNARY(log1p) DPCXX_UNARY(logb)
DPCXX_UNARY(sqrt) DPCXX_UNARY(cbrt) DPCXX_UNARY(erf) DPCXX_UNARY(erfc) DPCXX_UNARY(lgamma)
DPCXX_UNARY(tgamma) DPCXX_UNARY(fabs) DPCXX_UNARY(floor) DPCXX_UNARY(ceil) DPCXX_UNARY(trunc)
DPCXX_UNARY(round) DPCXX_UNARY(rint) DPCXX_UNARY(nearbyint)
DPCXX_UNARY(j0) DPCXX_UNARY(j1) DPCXX_UNARY(y0) DPCXX_UNARY(y1)
DPCXX_UNARY_TO(int, int, ilogb)

DPCXX_BINARY(atan2) DPCXX_BINARY(hypot) DPCXX_BINARY(fmod)
DPCXX_BINARY(remainder) DPCXX_BINARY(fdim) DPCXX_BINARY(fmin) DPCXX_BINARY(fmax)
DPCXX_BINARY(copysign) DPCXX_BINARY(nextafter)
DPCXX_BINARY_WITH(int, int, ldexp) DPCXX_BINARY_WITH(int, int, scalbn)

DPCXX_FORWARD(double, pow, DPCXX_VENDOR_DOUBLE(pow), (double x, double y), (x, y))
DPCXX_FORWARD(float, fmaf, DPCXX_VENDOR_FLOAT(fma), (float x, float y, float z), (x, y, z))
DPCXX_FORWARD(double, fma, DPCXX_VENDOR_DOUBLE(fma), (double x, double y, double z), (x, y, z))

DPCXX_BUILTIN(cbrt) DPCXX_BUILTIN(rsqrt)

long long llrintf(float) noexcept, llrint(double) noexcept;
long long llroundf(float) noexcept, llround(double) noexcept;
// clang-format on

float nanf(const char *) noexcept { return __builtin_nanf(""); }
double nan(const char *) noexcept { return __builtin_nan(""); }
long lrintf(float x) noexcept { return llrintf(x); }
long lrint(double x) noexcept { return llrint(x); }
long lroundf(float x) noexcept { return llroundf(x); }
long lround(double x) noexcept { return llround(x); }
float roundevenf(float x) noexcept { return rintf(x); }
double roundeven(double x) noexcept { return rint(x); }
float scalblnf(float x, long exponent) noexcept { return scalbnf(x, clampExponent(exponent)); }
double scalbln(double x, long exponent) noexcept { return scalbn(x, clampExponent(exponent)); }
}
// NOLINTEND(misc-definitions-in-headers)
