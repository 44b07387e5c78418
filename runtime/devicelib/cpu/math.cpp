#include "runtime/devicelib/common/portable_builtins.hpp"

DPCXX_MATH_BUILTINS(DPCXX_PORTABLE_MATH)
DPCXX_PORTABLE_ATAN2PI
DPCXX_PORTABLE_NARROW_FLOATS

float __dpcxx_native_sin(float x) noexcept { return __builtin_sinf(x); }
float __dpcxx_native_cos(float x) noexcept { return __builtin_cosf(x); }
float __dpcxx_native_exp2(float x) noexcept { return __builtin_exp2f(x); }
float __dpcxx_native_log2(float x) noexcept { return __builtin_log2f(x); }
float __dpcxx_native_sqrt(float x) noexcept { return __builtin_sqrtf(x); }
float __dpcxx_native_rsqrt(float x) noexcept { return __dpcxx_rsqrt_f32(x); }
float __dpcxx_native_divide(float x, float y) noexcept { return x / y; }
