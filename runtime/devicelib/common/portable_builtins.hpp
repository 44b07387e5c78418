// Defines built-ins by the headers' portable functions, for a target that has nothing better.
#pragma once

#include <sycl/detail/narrow_formats.hpp>
#include <sycl/detail/portable_math.hpp>

namespace portable = sycl::detail::portable;

#define DPCXX_PORTABLE_MATH(name)                                                                  \
  float __dpcxx_##name##_f32(float x) noexcept { return portable::name(x); }                       \
  double __dpcxx_##name##_f64(double x) noexcept { return portable::name(x); }

#define DPCXX_PORTABLE_ATAN2PI                                                                     \
  float __dpcxx_atan2pi_f32(float y, float x) noexcept { return portable::atan2pi(y, x); }         \
  double __dpcxx_atan2pi_f64(double y, double x) noexcept { return portable::atan2pi(y, x); }
