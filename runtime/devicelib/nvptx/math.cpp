// The C library's math functions, on top of the toolkit's libdevice.
#include "runtime/devicelib/nvptx/settings.hpp"

using dpcxx::nvptx::isFastMath;

#define DPCXX_VENDOR_FLOAT(name) __nv_##name##f
#define DPCXX_VENDOR_DOUBLE(name) __nv_##name
#define DPCXX_VENDOR_FAST(name) __nv_fast_##name##f
#include "runtime/devicelib/gpu/math.hpp"

/// Negative at minus zero, and on every other interval between the poles.
template <typename T> static int signOfGamma(T x) {
  const T half = __builtin_elementwise_floor(x) / 2;
  return __builtin_signbit(x) && (x == 0 || half != __builtin_elementwise_floor(half)) ? -1 : 1;
}

extern "C" {

// clang-format off
DPCXX_UNARY_TO(long long, long long, llrint)
DPCXX_UNARY_TO(long long, long long, llround)
DPCXX_BINARY_WITH(int *, int *, frexp) DPCXX_BINARY_WITH(float *, double *, modf)
DPCXX_FORWARD(float, remquof, __nv_remquof, (float x, float y, int *quotient), (x, y, quotient))
DPCXX_FORWARD(double, remquo, __nv_remquo, (double x, double y, int *quotient), (x, y, quotient))
DPCXX_FORWARD(float, jnf, __nv_jnf, (int n, float x), (n, x))
DPCXX_FORWARD(double, jn, __nv_jn, (int n, double x), (n, x))
DPCXX_FORWARD(float, ynf, __nv_ynf, (int n, float x), (n, x))
DPCXX_FORWARD(double, yn, __nv_yn, (int n, double x), (n, x))
DPCXX_FORWARD(void, sincos, __nv_sincos, (double x, double *sine, double *cosine), (x, sine, cosine))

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
  float base;
  // Unlike LLVM's `abs.ftz`, this `abs` is free.
  asm("abs.f32 %0, %1;" : "=f"(base) : "f"(x));
  const float logarithm = __nvvm_lg2_approx_ftz_f(base);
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

float __dpcxx_native_sin(float x) noexcept { return __nvvm_sin_approx_ftz_f(x); }
float __dpcxx_native_cos(float x) noexcept { return __nvvm_cos_approx_ftz_f(x); }
float __dpcxx_native_exp2(float x) noexcept { return __nvvm_ex2_approx_ftz_f(x); }
float __dpcxx_native_log2(float x) noexcept { return __nvvm_lg2_approx_ftz_f(x); }
float __dpcxx_native_sqrt(float x) noexcept { return __nvvm_sqrt_approx_ftz_f(x); }
float __dpcxx_native_rsqrt(float x) noexcept { return __nvvm_rsqrt_approx_ftz_f(x); }
float __dpcxx_native_divide(float x, float y) noexcept { return __nvvm_div_approx_ftz_f(x, y); }
}
