// The bits of `half` and `bfloat16`, in plain integer and `float` code: for constants, for the
// host, and for devices that have no instructions for these formats.
//
// Both formats are reached through `float`. Rounding to nearest twice goes wrong where the first
// step lands on a tie of the second. So an inexact value is first rounded to odd: to the
// neighbouring `float` whose last bit is set. That is never a tie, and lies on the same side of
// every tie as the exact value, because a `float` has at least two more bits.
#pragma once

#include <stdint.h>

namespace sycl::detail::portable {

inline constexpr uint32_t float_infinity = 0x7f800000;
inline constexpr uint32_t half_bias_difference = (127 - 15) << 23;

/// `value >> shift`, rounded to nearest with ties to even.
constexpr uint32_t shift_to_nearest_even(uint32_t value, uint32_t shift) {
  return (value + (1U << (shift - 1)) - 1 + ((value >> shift) & 1)) >> shift;
}

constexpr uint32_t encode_half(float value) {
  const auto bits = __builtin_bit_cast(uint32_t, value);
  const uint32_t sign = (bits >> 16) & 0x8000;
  const uint32_t magnitude = bits & 0x7fffffff;
  if (magnitude > float_infinity)
    return sign | 0x7e00;
  if (magnitude >= __builtin_bit_cast(uint32_t, 0x1p16f))
    return sign | 0x7c00;
  if (magnitude >= __builtin_bit_cast(uint32_t, 0x1p-14f))
    return sign | shift_to_nearest_even(magnitude - half_bias_difference, 13);
  const uint32_t shift = 126 - (magnitude >> 23);
  return sign | shift_to_nearest_even((bits & 0x7fffff) | 0x800000, shift < 25 ? shift : 25);
}

constexpr float decode_half(uint32_t bits) {
  const int magnitude = static_cast<int>(bits & 0x7fff);
  uint32_t wide = static_cast<uint32_t>(magnitude) << 13;
  if (magnitude < 0x400)
    wide = __builtin_bit_cast(uint32_t, static_cast<float>(magnitude) * 0x1p-24f);
  else
    wide = magnitude < 0x7c00 ? wide + half_bias_difference : wide | float_infinity;
  return __builtin_bit_cast(float, wide | (bits & 0x8000U) << 16);
}

constexpr uint32_t encode_bfloat16(float value) {
  const auto bits = __builtin_bit_cast(uint32_t, value);
  const bool is_nan = (bits & 0x7fffffff) > float_infinity;
  return is_nan ? (bits >> 16) | 0x40 : shift_to_nearest_even(bits, 16);
}

constexpr float decode_bfloat16(uint32_t bits) { return __builtin_bit_cast(float, bits << 16); }

/// Rounds to odd, given the nearest `float` and whether the exact value is above or below it.
constexpr float to_odd(float nearest, bool is_above, bool is_below) {
  const auto bits = __builtin_bit_cast(uint32_t, nearest);
  const bool is_nearer_zero = bits >> 31 ? is_above : is_below;
  return __builtin_bit_cast(float, (bits - is_nearer_zero) | uint32_t(is_above || is_below));
}

/// Rounds an integer or a wider floating-point number to odd.
template <typename T> constexpr float round_to_odd(T value) {
  if constexpr (T(0.5f) != 0) {
    const auto nearest = static_cast<float>(value);
    return to_odd(nearest, value > static_cast<T>(nearest), value < static_cast<T>(nearest));
  } else {
    const bool is_negative = T(-1) < T(1) && static_cast<int64_t>(value) < 0;
    const uint64_t size = is_negative ? 0 - static_cast<uint64_t>(value) : value;
    const int excess = size >> 24 ? 40 - __builtin_clzll(size) : 0;
    const uint64_t last = uint64_t(1) << excess, kept = size & ~(last - 1);
    const auto odd = static_cast<float>(kept == size ? kept : kept | last);
    return is_negative ? -odd : odd;
  }
}

/// `a * b + c` rounded to odd, for operands of a narrow format. Their product is exact, unless it
/// is too small or too large for the result to be near a tie.
inline float fma_to_odd(float a, float b, float c) {
  const float product = a * b, sum = __builtin_fmaf(a, b, c);
  const float error =
      __builtin_fabsf(product) > __builtin_fabsf(c) ? c - (sum - product) : product - (sum - c);
  const bool is_finite = __builtin_isfinite(product);
  return to_odd(sum, is_finite && error > 0, is_finite && error < 0);
}

inline uint32_t fma_half(uint32_t a, uint32_t b, uint32_t c) {
  return encode_half(fma_to_odd(decode_half(a), decode_half(b), decode_half(c)));
}
inline uint32_t fma_bfloat16(uint32_t a, uint32_t b, uint32_t c) {
  return encode_bfloat16(fma_to_odd(decode_bfloat16(a), decode_bfloat16(b), decode_bfloat16(c)));
}

} // namespace sycl::detail::portable
