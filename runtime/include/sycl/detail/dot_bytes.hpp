#pragma once

#include <stdint.h>

namespace sycl::detail::portable {

/// See `__dpcxx_dot_bytes`.
constexpr uint32_t dot_bytes(uint32_t a, bool is_a_signed, uint32_t b, bool is_b_signed,
                             uint32_t c) {
  const auto byte = [](uint32_t word, bool is_signed) {
    return is_signed ? int(int8_t(word)) : int(uint8_t(word));
  };
  for (int shift = 0; shift < 32; shift += 8)
    c += uint32_t(byte(a >> shift, is_a_signed) * byte(b >> shift, is_b_signed));
  return c;
}

} // namespace sycl::detail::portable
