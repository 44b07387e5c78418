// The upper half of a `float`.
#pragma once

#include <sycl/half.hpp>

#define SYCL_EXT_ONEAPI_BFLOAT16 1

namespace sycl::ext::oneapi {

class bfloat16 : public sycl::detail::narrow_float<bfloat16, true> {
public:
  bfloat16() = default;
  constexpr bfloat16(float value) : narrow_float(encode(value)) {}
  template <typename T, std::enable_if_t<__is_same(T, half), int> = 0>
  constexpr bfloat16(T value) : bfloat16(static_cast<float>(value)) {}

  constexpr operator float() const { return __builtin_bit_cast(float, uint32_t(m_bits) << 16); }
  template <typename T, std::enable_if_t<__is_same(T, half), int> = 0>
  constexpr operator T() const {
    return static_cast<float>(*this);
  }

private:
  static constexpr uint32_t encode(float value) {
#ifdef __NVPTX__
    return __builtin_bit_cast(uint16_t, static_cast<__bf16>(value));
#else
    const auto bits = __builtin_bit_cast(uint32_t, value);
    const bool is_nan = (bits & 0x7fffffff) > 0x7f800000;
    return is_nan ? (bits >> 16) | 0x40 : sycl::detail::shift_to_nearest_even(bits, 16);
#endif
  }
};

} // namespace sycl::ext::oneapi

template <>
class std::numeric_limits<sycl::ext::oneapi::bfloat16>
    : public sycl::detail::narrow_float_limits<sycl::ext::oneapi::bfloat16, 8, -37, 38> {
public:
  static constexpr bool is_iec559 = false;
};
template <>
struct std::hash<sycl::ext::oneapi::bfloat16>
    : sycl::detail::narrow_float_hash<sycl::ext::oneapi::bfloat16> {};
