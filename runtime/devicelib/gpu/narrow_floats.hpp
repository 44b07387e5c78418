// With the compiler's own types, LLVM does arithmetic in the narrow format where that is exact.
// One file of a GPU's library includes this, and defines the two questions.
#pragma once
// NOLINTBEGIN(misc-definitions-in-headers): a library includes this once.

#include "runtime/devicelib/common/portable_builtins.hpp"

[[gnu::always_inline]] static bool hasHalfFma();
[[gnu::always_inline]] static bool hasBfloat16Fma();

template <typename T> [[gnu::always_inline]] static uint16_t bitsOf(T value) {
  return __builtin_bit_cast(uint16_t, value);
}

template <typename T>
[[gnu::always_inline]] static uint16_t fusedAs(uint16_t a, uint16_t b, uint16_t c) {
  return bitsOf(__builtin_elementwise_fma(__builtin_bit_cast(T, a), __builtin_bit_cast(T, b),
                                          __builtin_bit_cast(T, c)));
}

uint16_t __dpcxx_encode_half(float x) noexcept { return bitsOf(static_cast<_Float16>(x)); }
float __dpcxx_decode_half(uint16_t x) noexcept { return __builtin_bit_cast(_Float16, x); }
uint16_t __dpcxx_encode_bfloat16(float x) noexcept { return bitsOf(static_cast<__bf16>(x)); }

bool __dpcxx_target_has_half_pairs() noexcept { return true; }
uint32_t __dpcxx_half_pairs(char operation, uint32_t a, uint32_t b) noexcept {
  using Pair = _Float16 __attribute__((ext_vector_type(2)));
  const auto x = __builtin_bit_cast(Pair, a), y = __builtin_bit_cast(Pair, b);
  return __builtin_bit_cast(uint32_t, operation == '+' ? x + y : operation == '-' ? x - y : x * y);
}

// Where there is no instruction, LLVM would compute in `float` and round twice.
uint16_t __dpcxx_fma_half(uint16_t a, uint16_t b, uint16_t c) noexcept {
  return hasHalfFma() ? fusedAs<_Float16>(a, b, c) : portable::fma_half(a, b, c);
}
uint16_t __dpcxx_fma_bfloat16(uint16_t a, uint16_t b, uint16_t c) noexcept {
  return hasBfloat16Fma() ? fusedAs<__bf16>(a, b, c) : portable::fma_bfloat16(a, b, c);
}
// NOLINTEND(misc-definitions-in-headers)
