// Arithmetic with a rounding mode, in place of the portable code. It is assembly, since LLVM turns
// the intrinsics that round to nearest into plain operations, which fast-math may change.
#include <sycl/detail/builtins.hpp>

using dpcxx::builtin::Rounding;

#define ROUNDED(T, operation, operands, ...)                                                       \
  T result;                                                                                        \
  if (mode == Rounding::Nearest)                                                                   \
    asm(operation ".rn" operands : __VA_ARGS__);                                                   \
  else if (mode == Rounding::Zero)                                                                 \
    asm(operation ".rz" operands : __VA_ARGS__);                                                   \
  else if (mode == Rounding::Up)                                                                   \
    asm(operation ".rp" operands : __VA_ARGS__);                                                   \
  else                                                                                             \
    asm(operation ".rm" operands : __VA_ARGS__);                                                   \
  return result

#define DEFINE(suffix, T, R)                                                                       \
  T __dpcxx_rounded_fma_##suffix(T a, T b, T c, Rounding mode) noexcept {                          \
    ROUNDED(T, "fma", "." #suffix " %0, %1, %2, %3;", "=" #R(result) : #R(a), #R(b), #R(c));       \
  }                                                                                                \
  T __dpcxx_rounded_divide_##suffix(T a, T b, Rounding mode) noexcept {                            \
    ROUNDED(T, "div", "." #suffix " %0, %1, %2;", "=" #R(result) : #R(a), #R(b));                  \
  }                                                                                                \
  T __dpcxx_rounded_sqrt_##suffix(T a, Rounding mode) noexcept {                                   \
    ROUNDED(T, "sqrt", "." #suffix " %0, %1;", "=" #R(result) : #R(a));                            \
  }

#pragma clang attribute push(__attribute__((always_inline)), apply_to = function)
extern "C" {
DEFINE(f32, float, f)
DEFINE(f64, double, d)
}
#pragma clang attribute pop
