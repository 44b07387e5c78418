// IEEE 754 binary16, on devices without `aspect::fp16` too. Rounding a `float` result gives the
// correctly rounded + - * /.
#pragma once

#include <sycl/detail/narrow_float.hpp>

#include <functional>

namespace sycl {

class half : public detail::narrow_float<half, false> {
public:
  half() = default;
  constexpr half(float value) : narrow_float(DPCXX_NARROW(encode_half, value)) {}
  // An integer that a `float` cannot hold overflows anyway.
  template <typename T, std::enable_if_t<detail::is_wider_than_float<T>, int> = 0>
  constexpr half(T value) DPCXX_UNLESS_FLOAT_WILL_DO(detail::portable::encode_half, value)
      : half(detail::portable::round_to_odd(value)) {}

  constexpr operator float() const { return DPCXX_NARROW(decode_half, m_bits); }
};

} // namespace sycl

template <>
class std::numeric_limits<sycl::half>
    : public sycl::detail::narrow_float_limits<sycl::half, 11, -4, 4> {};
template <> struct std::hash<sycl::half> : sycl::detail::narrow_float_hash<sycl::half> {};
