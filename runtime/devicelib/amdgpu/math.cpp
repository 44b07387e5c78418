// The C library's math functions, on top of ROCm's OCML.
#include "runtime/devicelib/amdgpu/settings.hpp"

[[gnu::always_inline]] static bool isFastMath() { return __oclc_unsafe_math_opt; }

#define DPCXX_VENDOR_FLOAT(name) __ocml_##name##_f32
#define DPCXX_VENDOR_DOUBLE(name) __ocml_##name##_f64
#define DPCXX_VENDOR_FAST(name) __ocml_native_##name##_f32
#include "runtime/devicelib/gpu/math.hpp"

template <typename T> using Private = __attribute__((address_space(5))) T *;

/// OCML writes a second result only to private memory.
template <typename Second, typename Call>
[[gnu::always_inline]] static auto withSecondResult(Second *destination, Call call) {
  Second second;
  const auto first = call((Private<Second>)&second);
  *destination = second;
  return first;
}

#define DPCXX_TWO_RESULTS(T, Second, name, target)                                                 \
  T target(T, Private<Second>) noexcept;                                                           \
  T name(T x, Second *second) noexcept {                                                           \
    return withSecondResult(second, [=](auto place) { return target(x, place); });                 \
  }

/// `suffix` is C's for the type, and `bits` OCML's.
#define DPCXX_FOR_TYPE(T, suffix, bits)                                                            \
  DPCXX_TWO_RESULTS(T, int, frexp##suffix, __ocml_frexp_##bits)                                    \
  DPCXX_TWO_RESULTS(T, T, modf##suffix, __ocml_modf_##bits)                                        \
  DPCXX_TWO_RESULTS(T, int, lgamma##suffix##_r, __ocml_lgamma_r_##bits)                            \
  DPCXX_FORWARD(T, __dpcxx_atan2pi_##bits, __ocml_atan2pi_##bits, (T y, T x), (y, x))              \
  T __ocml_remquo_##bits(T, T, Private<int>) noexcept;                                             \
  T remquo##suffix(T x, T y, int *quotient) noexcept {                                             \
    return withSecondResult(quotient,                                                              \
                            [=](auto place) { return __ocml_remquo_##bits(x, y, place); });        \
  }                                                                                                \
  T __ocml_sincos_##bits(T, Private<T>) noexcept;                                                  \
  void sincos##suffix(T x, T *sine, T *cosine) noexcept {                                          \
    *sine = withSecondResult(cosine, [=](auto place) { return __ocml_sincos_##bits(x, place); });  \
  }                                                                                                \
  long long llrint##suffix(T x) noexcept { return static_cast<long long>(rint##suffix(x)); }       \
  long long llround##suffix(T x) noexcept { return static_cast<long long>(round##suffix(x)); }

extern "C" {

// clang-format off
DPCXX_FOR_TYPE(float, f, f32) DPCXX_FOR_TYPE(double, , f64)
DPCXX_BUILTIN(acospi) DPCXX_BUILTIN(asinpi) DPCXX_BUILTIN(atanpi)
DPCXX_FORWARD(float, powf, __ocml_pow_f32, (float x, float y), (x, y))

float __dpcxx_native_sin(float x) noexcept { return __ocml_native_sin_f32(x); }
// clang-format on
float __dpcxx_native_cos(float x) noexcept { return __ocml_native_cos_f32(x); }
float __dpcxx_native_exp2(float x) noexcept { return __builtin_amdgcn_exp2f(x); }
float __dpcxx_native_log2(float x) noexcept { return __builtin_amdgcn_logf(x); }
float __dpcxx_native_sqrt(float x) noexcept { return __builtin_amdgcn_sqrtf(x); }
float __dpcxx_native_rsqrt(float x) noexcept { return __builtin_amdgcn_rsqf(x); }
float __dpcxx_native_divide(float x, float y) noexcept { return x * __builtin_amdgcn_rcpf(y); }

/// The one approximation that OCML lacks.
float __ocml_native_tan_f32(float x) noexcept {
  return __dpcxx_native_divide(__dpcxx_native_sin(x), __dpcxx_native_cos(x));
}
}
