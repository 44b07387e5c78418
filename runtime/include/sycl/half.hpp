// IEEE 754 binary16. Where the target may lack conversions for it, they are integer code, so
// `half` works on every device. Rounding a `float` result gives the correctly rounded + - * /.
#pragma once

#include <sycl/detail/narrow_float.hpp>

#include <functional>

namespace sycl {

class half : public detail::narrow_float<half, false> {
public:
  half() = default;
  constexpr half(float value) : narrow_float(encode(value)) {}
  constexpr operator float() const { return decode(m_bits); }

private:
#if defined(__NVPTX__) || (defined(__F16C__) && defined(__clang__) && !defined(__SPIR__))
  static constexpr uint32_t encode(float value) {
    return __builtin_bit_cast(uint16_t, static_cast<_Float16>(value));
  }
  static constexpr float decode(uint16_t bits) { return __builtin_bit_cast(_Float16, bits); }
#else
  static constexpr uint32_t float_infinity = 0x7f800000;
  static constexpr uint32_t bias_difference = (127 - 15) << 23;

  static constexpr uint32_t encode(float value) {
    const auto bits = __builtin_bit_cast(uint32_t, value);
    const uint32_t sign = (bits >> 16) & 0x8000;
    const uint32_t magnitude = bits & 0x7fffffff;
    if (magnitude > float_infinity)
      return sign | 0x7e00;
    if (magnitude >= __builtin_bit_cast(uint32_t, 0x1p16f))
      return sign | 0x7c00;
    if (magnitude >= __builtin_bit_cast(uint32_t, 0x1p-14f))
      return sign | detail::shift_to_nearest_even(magnitude - bias_difference, 13);
    const uint32_t shift = 126 - (magnitude >> 23);
    return sign |
           detail::shift_to_nearest_even((bits & 0x7fffff) | 0x800000, shift < 25 ? shift : 25);
  }

  static constexpr float decode(uint16_t bits) {
    const int magnitude = bits & 0x7fff;
    uint32_t wide = static_cast<uint32_t>(magnitude) << 13;
    if (magnitude < 0x400)
      wide = __builtin_bit_cast(uint32_t, static_cast<float>(magnitude) * 0x1p-24f);
    else
      wide = magnitude < 0x7c00 ? wide + bias_difference : wide | float_infinity;
    return __builtin_bit_cast(float, wide | (bits & 0x8000U) << 16);
  }
#endif
};

} // namespace sycl

template <>
class std::numeric_limits<sycl::half>
    : public sycl::detail::narrow_float_limits<sycl::half, 11, -4, 4> {};
template <> struct std::hash<sycl::half> : sycl::detail::narrow_float_hash<sycl::half> {};
