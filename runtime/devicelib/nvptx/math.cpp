// The C library's math functions, on top of the toolkit's libdevice.
#include "runtime/devicelib/common/portable_builtins.hpp"
#include "runtime/devicelib/nvptx/settings.hpp"

using dpcxx::nvptx::isFastMath;

#define DPCXX_FORWARD(Result, name, target, parameters, arguments)                                 \
  Result __nv_##target parameters noexcept;                                                        \
  Result name parameters noexcept { return __nv_##target arguments; }

#define DPCXX_UNARY_TO(Float, Double, name, target)                                                \
  DPCXX_FORWARD(Float, name##f, target##f, (float x), (x))                                         \
  DPCXX_FORWARD(Double, name, target, (double x), (x))
#define DPCXX_UNARY(name) DPCXX_UNARY_TO(float, double, name, name)

#define DPCXX_BINARY_WITH(Float, Double, name)                                                     \
  DPCXX_FORWARD(float, name##f, name##f, (float x, Float y), (x, y))                               \
  DPCXX_FORWARD(double, name, name, (double x, Double y), (x, y))
#define DPCXX_BINARY(name) DPCXX_BINARY_WITH(float, double, name)

#define DPCXX_BUILTIN(name)                                                                        \
  DPCXX_FORWARD(float, __dpcxx_##name##_f32, name##f, (float x), (x))                              \
  DPCXX_FORWARD(double, __dpcxx_##name##_f64, name, (double x), (x))

/// Fast math takes the hardware's approximation for `float`.
#define DPCXX_APPROXIMABLE(name)                                                                   \
  DPCXX_FORWARD(double, name, name, (double x), (x))                                               \
  float __nv_##name##f(float) noexcept;                                                            \
  float __nv_fast_##name##f(float) noexcept;                                                       \
  float name##f(float x) noexcept {                                                                \
    return isFastMath() ? __nv_fast_##name##f(x) : __nv_##name##f(x);                              \
  }

namespace {

int clampExponent(long exponent) {
  constexpr long Limit = 1 << 16;
  return static_cast<int>(exponent < -Limit ? -Limit : exponent > Limit ? Limit : exponent);
}

/// Negative at minus zero, and on every other interval between the poles.
template <typename T> int signOfGamma(T x) {
  const T half = __builtin_elementwise_floor(x) / 2;
  return __builtin_signbit(x) && (x == 0 || half != __builtin_elementwise_floor(half)) ? -1 : 1;
}

} // namespace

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
DPCXX_UNARY_TO(int, int, ilogb, ilogb)
DPCXX_UNARY_TO(long long, long long, llrint, llrint)
DPCXX_UNARY_TO(long long, long long, llround, llround)

DPCXX_BINARY(atan2) DPCXX_BINARY(hypot) DPCXX_BINARY(fmod)
DPCXX_BINARY(remainder) DPCXX_BINARY(fdim) DPCXX_BINARY(fmin) DPCXX_BINARY(fmax)
DPCXX_BINARY(copysign) DPCXX_BINARY(nextafter)
DPCXX_BINARY_WITH(int, int, ldexp) DPCXX_BINARY_WITH(int, int, scalbn)
DPCXX_BINARY_WITH(int *, int *, frexp) DPCXX_BINARY_WITH(float *, double *, modf)

DPCXX_FORWARD(double, pow, pow, (double x, double y), (x, y))
DPCXX_FORWARD(float, fmaf, fmaf, (float x, float y, float z), (x, y, z))
DPCXX_FORWARD(double, fma, fma, (double x, double y, double z), (x, y, z))
DPCXX_FORWARD(float, remquof, remquof, (float x, float y, int *quotient), (x, y, quotient))
DPCXX_FORWARD(double, remquo, remquo, (double x, double y, int *quotient), (x, y, quotient))
DPCXX_FORWARD(float, jnf, jnf, (int n, float x), (n, x))
DPCXX_FORWARD(double, jn, jn, (int n, double x), (n, x))
DPCXX_FORWARD(float, ynf, ynf, (int n, float x), (n, x))
DPCXX_FORWARD(double, yn, yn, (int n, double x), (n, x))
DPCXX_FORWARD(void, sincos, sincos, (double x, double *sine, double *cosine), (x, sine, cosine))

DPCXX_BUILTIN(cbrt) DPCXX_BUILTIN(rsqrt)
DPCXX_PORTABLE_MATH(acospi) DPCXX_PORTABLE_MATH(asinpi) DPCXX_PORTABLE_MATH(atanpi)
DPCXX_PORTABLE_ATAN2PI

void __nv_sincosf(float, float *, float *) noexcept;
void __nv_fast_sincosf(float, float *, float *) noexcept;
float __nv_powf(float, float) noexcept;
// clang-format on

float powf(float x, float y) noexcept {
  if (!isFastMath())
    return __nv_powf(x, y);
  // The approximation alone gives NaN for a negative base, and for zero to the power of zero. Where
  // the exponent does not change, mending that costs two instructions.
  float logarithm;
  // Unlike LLVM's `abs.ftz`, this `abs` is free.
  asm("{ .reg .f32 t; abs.f32 t, %1; lg2.approx.ftz.f32 %0, t; }" : "=f"(logarithm) : "f"(x));
  const float magnitude = __nvvm_ex2_approx_ftz_f(y * __builtin_fmaxf(logarithm, -__FLT_MAX__));
  const uint32_t signIfOdd = __builtin_elementwise_trunc(y / 2) != y / 2 ? 1U << 31 : 0;
  return __builtin_bit_cast(float, __builtin_bit_cast(uint32_t, magnitude) |
                                       (__builtin_bit_cast(uint32_t, x) & signIfOdd));
}

void sincosf(float x, float *sine, float *cosine) noexcept {
  if (isFastMath())
    __nv_fast_sincosf(x, sine, cosine);
  else
    __nv_sincosf(x, sine, cosine);
}

float lgammaf_r(float x, int *sign) noexcept {
  *sign = signOfGamma(x);
  return lgammaf(x);
}
double lgamma_r(double x, int *sign) noexcept {
  *sign = signOfGamma(x);
  return lgamma(x);
}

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

float __dpcxx_native_sin(float x) noexcept { return __nvvm_sin_approx_ftz_f(x); }
float __dpcxx_native_cos(float x) noexcept { return __nvvm_cos_approx_ftz_f(x); }
float __dpcxx_native_exp2(float x) noexcept { return __nvvm_ex2_approx_ftz_f(x); }
float __dpcxx_native_log2(float x) noexcept { return __nvvm_lg2_approx_ftz_f(x); }
float __dpcxx_native_sqrt(float x) noexcept { return __nvvm_sqrt_approx_ftz_f(x); }
float __dpcxx_native_rsqrt(float x) noexcept { return __nvvm_rsqrt_approx_ftz_f(x); }
float __dpcxx_native_divide(float x, float y) noexcept { return __nvvm_div_approx_ftz_f(x, y); }
}
