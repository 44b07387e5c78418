// A device need not have `half`, and one image serves all devices.
#include "runtime/devicelib/common/portable_builtins.hpp"

uint16_t __dpcxx_encode_half(float x) noexcept { return portable::encode_half(x); }
float __dpcxx_decode_half(uint16_t x) noexcept { return portable::decode_half(x); }
uint16_t __dpcxx_fma_half(uint16_t a, uint16_t b, uint16_t c) noexcept {
  return portable::fma_half(a, b, c);
}
uint16_t __dpcxx_encode_bfloat16(float x) noexcept { return portable::encode_bfloat16(x); }
uint16_t __dpcxx_fma_bfloat16(uint16_t a, uint16_t b, uint16_t c) noexcept {
  return portable::fma_bfloat16(a, b, c);
}
