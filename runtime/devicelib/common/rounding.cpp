// Arithmetic with a rounding mode. A target that has instructions for it defines these again.
#include <sycl/detail/rounded_arithmetic.hpp>

using dpcxx::builtin::Rounding;
using namespace sycl::detail::portable;

#define DEFINE(suffix, T)                                                                          \
  extern "C" [[gnu::weak]] T __dpcxx_rounded_fma_##suffix(T a, T b, T c, Rounding mode) noexcept { \
    return rounded_##suffix::fma(a, b, c, mode);                                                   \
  }                                                                                                \
  extern "C" [[gnu::weak]] T __dpcxx_rounded_divide_##suffix(T a, T b, Rounding mode) noexcept {   \
    return rounded_##suffix::divide(a, b, mode);                                                   \
  }                                                                                                \
  extern "C" [[gnu::weak]] T __dpcxx_rounded_sqrt_##suffix(T a, Rounding mode) noexcept {          \
    return rounded_##suffix::sqrt(a, mode);                                                        \
  }
DEFINE(f32, float)
DEFINE(f64, double)
