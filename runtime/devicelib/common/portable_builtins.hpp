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

#define DPCXX_PORTABLE_NARROW_FLOATS                                                               \
  uint16_t __dpcxx_encode_half(float x) noexcept { return portable::encode_half(x); }              \
  float __dpcxx_decode_half(uint16_t x) noexcept { return portable::decode_half(x); }              \
  uint16_t __dpcxx_fma_half(uint16_t a, uint16_t b, uint16_t c) noexcept {                         \
    return portable::fma_half(a, b, c);                                                            \
  }                                                                                                \
  bool __dpcxx_target_has_half_pairs() noexcept { return false; }                                  \
  uint32_t __dpcxx_half_pairs(char, uint32_t, uint32_t) noexcept { __builtin_trap(); }             \
  uint16_t __dpcxx_encode_bfloat16(float x) noexcept { return portable::encode_bfloat16(x); }      \
  uint16_t __dpcxx_fma_bfloat16(uint16_t a, uint16_t b, uint16_t c) noexcept {                     \
    return portable::fma_bfloat16(a, b, c);                                                        \
  }
