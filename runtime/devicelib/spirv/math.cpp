// The C library's math functions, from the OpenCL.std instruction set. One that LLVM has an
// intrinsic for becomes that intrinsic first, so that the optimiser can fold it.
#include "runtime/devicelib/common/portable_builtins.hpp"

#define OPENCL(name) __spirv_ocl_##name
#define PRIVATE [[clang::opencl_private]]

/// Expands `define` for the float and the double form of a function.
#define BOTH(define, name) define(name, name##f, float) define(name, name, double)

#define INTRINSIC_1(name, symbol, T)                                                               \
  extern "C" T symbol(T x) { return __builtin_##symbol(x); }
#define INTRINSIC_2(name, symbol, T)                                                               \
  extern "C" T symbol(T x, T y) { return __builtin_##symbol(x, y); }
#define OPENCL_1(name, symbol, T)                                                                  \
  T OPENCL(name)(T) DPCXX_PURE;                                                                    \
  extern "C" T symbol(T x) noexcept { return OPENCL(name)(x); }
#define OPENCL_2(name, symbol, T)                                                                  \
  T OPENCL(name)(T, T) DPCXX_PURE;                                                                 \
  extern "C" T symbol(T x, T y) noexcept { return OPENCL(name)(x, y); }
#define BUILTIN(name)                                                                              \
  OPENCL_1(name, __dpcxx_##name##_f32, float) OPENCL_1(name, __dpcxx_##name##_f64, double)

// clang-format off
BOTH(INTRINSIC_1, acos)  BOTH(INTRINSIC_1, asin)  BOTH(INTRINSIC_1, atan)  BOTH(INTRINSIC_1, ceil)
BOTH(INTRINSIC_1, cos)   BOTH(INTRINSIC_1, cosh)  BOTH(INTRINSIC_1, exp)   BOTH(INTRINSIC_1, exp2)
BOTH(INTRINSIC_1, exp10) BOTH(INTRINSIC_1, fabs)  BOTH(INTRINSIC_1, floor) BOTH(INTRINSIC_1, log)
BOTH(INTRINSIC_1, log2)  BOTH(INTRINSIC_1, log10) BOTH(INTRINSIC_1, rint)  BOTH(INTRINSIC_1, round)
BOTH(INTRINSIC_1, sin)   BOTH(INTRINSIC_1, sinh)  BOTH(INTRINSIC_1, sqrt)  BOTH(INTRINSIC_1, tan)
BOTH(INTRINSIC_1, tanh)  BOTH(INTRINSIC_1, trunc)
BOTH(INTRINSIC_1, nearbyint) BOTH(INTRINSIC_1, roundeven)

BOTH(INTRINSIC_2, atan2) BOTH(INTRINSIC_2, copysign) BOTH(INTRINSIC_2, fmax)
BOTH(INTRINSIC_2, fmin)  BOTH(INTRINSIC_2, fmod)     BOTH(INTRINSIC_2, pow)

BOTH(OPENCL_1, acosh) BOTH(OPENCL_1, asinh) BOTH(OPENCL_1, atanh) BOTH(OPENCL_1, cbrt)
BOTH(OPENCL_1, erf)   BOTH(OPENCL_1, erfc)  BOTH(OPENCL_1, expm1) BOTH(OPENCL_1, lgamma)
BOTH(OPENCL_1, log1p) BOTH(OPENCL_1, logb) 

BOTH(OPENCL_2, fdim) BOTH(OPENCL_2, hypot) BOTH(OPENCL_2, nextafter) BOTH(OPENCL_2, remainder)

BUILTIN(acospi) BUILTIN(asinpi) BUILTIN(cbrt) BUILTIN(rsqrt)
OPENCL_2(atan2pi, __dpcxx_atan2pi_f32, float)
OPENCL_2(atan2pi, __dpcxx_atan2pi_f64, double)
OPENCL_1(native_sin, __dpcxx_native_sin, float)
OPENCL_1(native_cos, __dpcxx_native_cos, float)
OPENCL_1(native_exp2, __dpcxx_native_exp2, float)
OPENCL_1(native_log2, __dpcxx_native_log2, float)
OPENCL_1(native_sqrt, __dpcxx_native_sqrt, float)
OPENCL_1(native_rsqrt, __dpcxx_native_rsqrt, float)
OPENCL_2(native_divide, __dpcxx_native_divide, float)

// A device need not have `half`, and one image serves all devices.
DPCXX_PORTABLE_NARROW_FLOATS

// PoCL loses the sign where these two give zero.
#define SIGNED(T, f, suffix)                                                                       \
  T OPENCL(atanpi)(T) DPCXX_PURE;                                                                  \
  T OPENCL(tgamma)(T) DPCXX_PURE;                                                                  \
  extern "C" T __dpcxx_atanpi_##suffix(T x) noexcept { return copysign##f(OPENCL(atanpi)(x), x); } \
  extern "C" T tgamma##f(T x) noexcept {                                                           \
    const T value = OPENCL(tgamma)(x), half = floor##f(x) / 2;                                     \
    return value != 0 ? value : half == floor##f(half) ? T(0) : -T(0);                             \
  }
SIGNED(float, f, f32)
SIGNED(double, , f64)

// Results by pointer go through a private variable, the one form that every device has.
#define IRREGULAR(T, f)                                                                            \
  int OPENCL(ilogb)(T) DPCXX_PURE;                                                                 \
  T OPENCL(remquo)(T, T, int PRIVATE *) noexcept;                                                  \
  T OPENCL(lgamma_r)(T, int PRIVATE *) noexcept;                                                   \
  extern "C" {                                                                                     \
  T fma##f(T x, T y, T z) { return __builtin_fma##f(x, y, z); }                                    \
  T ldexp##f(T x, int n) { return __builtin_elementwise_ldexp(x, n); }                             \
  T scalbn##f(T x, int n) { return ldexp##f(x, n); }                                               \
  T scalbln##f(T x, long n) { return ldexp##f(x, n > 99999 ? 99999 : n < -99999 ? -99999 : n); }   \
  T frexp##f(T x, int *exponent) { return __builtin_frexp##f(x, exponent); }                       \
  T modf##f(T x, T *whole) { return __builtin_modf##f(x, whole); }                                 \
  T nan##f(const char *) { return __builtin_nan##f(""); }                                          \
  long lrint##f(T x) { return static_cast<long>(rint##f(x)); }                                     \
  long lround##f(T x) { return static_cast<long>(round##f(x)); }                                   \
  long long llrint##f(T x) { return lrint##f(x); }                                                 \
  long long llround##f(T x) { return lround##f(x); }                                               \
  /* Devices differ for zero and NaN; the host's FP_ILOGB0 and FP_ILOGBNAN are both INT_MIN. */    \
  int ilogb##f(T x) { return x == 0 || x != x ? INT32_MIN : OPENCL(ilogb)(x); }                    \
  void sincos##f(T x, T *sine, T *cosine) {                                                        \
    *sine = sin##f(x);                                                                             \
    *cosine = cos##f(x);                                                                           \
  }                                                                                                \
  T remquo##f(T x, T y, int *quotient) {                                                           \
    int value = 0;                                                                                 \
    const T result = OPENCL(remquo)(x, y, (int PRIVATE *)&value);                                  \
    *quotient = value;                                                                             \
    return result;                                                                                 \
  }                                                                                                \
  T lgamma##f##_r(T x, int *sign) {                                                                \
    int value = 0;                                                                                 \
    const T result = OPENCL(lgamma_r)(x, (int PRIVATE *)&value);                                   \
    *sign = value;                                                                                 \
    return result;                                                                                 \
  }                                                                                                \
  }
IRREGULAR(float, f)
IRREGULAR(double, )
    // clang-format on
