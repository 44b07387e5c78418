// Arithmetic with a rounding mode in its name: down, to nearest, up and towards zero.
#pragma once

#include <sycl/detail/rounded_arithmetic.hpp>

namespace sycl::detail {

#ifdef __SYCL_DEVICE_ONLY__
#define DPCXX_ROUNDED(name, ...)                                                                   \
  if constexpr (sizeof(T) == 4)                                                                    \
    return __dpcxx_rounded_##name##_f32(__VA_ARGS__, Mode);                                        \
  else                                                                                             \
    return __dpcxx_rounded_##name##_f64(__VA_ARGS__, Mode)
#else
#define DPCXX_ROUNDED(name, ...)                                                                   \
  if constexpr (sizeof(T) == 4)                                                                    \
    return portable::rounded_f32::name(__VA_ARGS__, Mode);                                         \
  else                                                                                             \
    return portable::rounded_f64::name(__VA_ARGS__, Mode)
#endif

template <typename T, dpcxx::builtin::Rounding Mode> struct rounded {
  static T fma(T a, T b, T c) { DPCXX_ROUNDED(fma, a, b, c); }
  static T div(T a, T b) { DPCXX_ROUNDED(divide, a, b); }
  static T sqrt(T a) { DPCXX_ROUNDED(sqrt, a); }
  static T add(T a, T b) { return fma(a, 1, b); }
  static T sub(T a, T b) { return fma(b, -1, a); }
  /// Adds the zero that changes the sign of no other zero in this mode.
  static T mul(T a, T b) { return fma(a, b, Mode == dpcxx::builtin::Rounding::Down ? 0.f : -0.f); }
  static T rcp(T a) { return div(1, a); }
};
#undef DPCXX_ROUNDED

} // namespace sycl::detail

namespace sycl::ext::intel::math {

#define DPCXX_IN_MODE(T, name, mode, parameters, call)                                             \
  template <typename = T> T name parameters {                                                      \
    return sycl::detail::rounded<T, dpcxx::builtin::Rounding::mode>::call;                         \
  }
#define DPCXX_MODES(T, name, parameters, call)                                                     \
  DPCXX_IN_MODE(T, name##_rd, Down, parameters, call)                                              \
  DPCXX_IN_MODE(T, name##_rn, Nearest, parameters, call)                                           \
  DPCXX_IN_MODE(T, name##_ru, Up, parameters, call)                                                \
  DPCXX_IN_MODE(T, name##_rz, Zero, parameters, call)
#define DPCXX_OPERATIONS(T, prefix, fused)                                                         \
  DPCXX_MODES(T, prefix##add, (T x, T y), add(x, y))                                               \
  DPCXX_MODES(T, prefix##sub, (T x, T y), sub(x, y))                                               \
  DPCXX_MODES(T, prefix##mul, (T x, T y), mul(x, y))                                               \
  DPCXX_MODES(T, prefix##div, (T x, T y), div(x, y))                                               \
  DPCXX_MODES(T, prefix##rcp, (T x), rcp(x))                                                       \
  DPCXX_MODES(T, prefix##sqrt, (T x), sqrt(x))                                                     \
  DPCXX_MODES(T, fused, (T x, T y, T z), fma(x, y, z))
DPCXX_OPERATIONS(float, f, fmaf)
DPCXX_OPERATIONS(double, d, fma)
#undef DPCXX_OPERATIONS
#undef DPCXX_MODES
#undef DPCXX_IN_MODE

} // namespace sycl::ext::intel::math
