// The upper half of a `float`.
#pragma once

#include <sycl/half.hpp>

#define SYCL_EXT_ONEAPI_BFLOAT16 1

namespace sycl::ext::oneapi {

class bfloat16 : public sycl::detail::narrow_float<bfloat16, true> {
public:
  bfloat16() = default;
  constexpr bfloat16(float value) : narrow_float(DPCXX_NARROW(encode_bfloat16, value)) {}
  template <typename T,
            std::enable_if_t<sycl::detail::is_wider_than_float<T> ||
                                 (std::is_integral_v<T> && sizeof(T) >= 4 && sizeof(T) <= 8),
                             int> = 0>
  constexpr bfloat16(T value)
      DPCXX_UNLESS_FLOAT_WILL_DO(sycl::detail::portable::encode_bfloat16, value)
      : bfloat16(sycl::detail::portable::round_to_odd(value)) {}
  template <typename T, std::enable_if_t<__is_same(T, half), int> = 0>
  constexpr bfloat16(T value) : bfloat16(static_cast<float>(value)) {}

  constexpr operator float() const { return sycl::detail::portable::decode_bfloat16(m_bits); }
  template <typename T, std::enable_if_t<__is_same(T, half), int> = 0>
  constexpr operator T() const {
    return static_cast<float>(*this);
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
