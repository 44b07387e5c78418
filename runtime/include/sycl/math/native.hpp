// Math functions that trade precision for speed.
#pragma once

#include <sycl/math/floating_point.hpp>

namespace sycl {

namespace detail::approximate {

#define DPCXX_NATIVE(name)                                                                         \
  DPCXX_INLINE float name(float x) {                                                               \
    return DPCXX_DEVICE_OR_HOST(__dpcxx_native_##name(x), scalar::name(x));                        \
  }
DPCXX_NATIVE(cos)
DPCXX_NATIVE(exp2)
DPCXX_NATIVE(log2)
DPCXX_NATIVE(rsqrt)
DPCXX_NATIVE(sin)
DPCXX_NATIVE(sqrt)
#undef DPCXX_NATIVE

inline float divide(float x, float y) {
  return DPCXX_DEVICE_OR_HOST(__dpcxx_native_divide(x, y), x / y);
}
inline float recip(float x) { return divide(1.0f, x); }
inline float exp(float x) { return exp2(x * 1.44269504f); }
inline float exp10(float x) { return exp2(x * 3.32192809f); }
inline float log(float x) { return log2(x) * 0.693147181f; }
inline float log10(float x) { return log2(x) * 0.301029996f; }
inline float powr(float x, float y) { return exp2(y * log2(x)); }
inline float tan(float x) { return divide(sin(x), cos(x)); }

} // namespace detail::approximate

namespace native {
#define DPCXX_NATIVE(name, arity) DPCXX_ELEMENTWISE(name, arity, as_single, approximate::name)
DPCXX_NATIVE(cos, 1)
DPCXX_NATIVE(divide, 2)
DPCXX_NATIVE(exp, 1)
DPCXX_NATIVE(exp2, 1)
DPCXX_NATIVE(exp10, 1)
DPCXX_NATIVE(log, 1)
DPCXX_NATIVE(log2, 1)
DPCXX_NATIVE(log10, 1)
DPCXX_NATIVE(powr, 2)
DPCXX_NATIVE(recip, 1)
DPCXX_NATIVE(rsqrt, 1)
DPCXX_NATIVE(sin, 1)
DPCXX_NATIVE(sqrt, 1)
DPCXX_NATIVE(tan, 1)
#undef DPCXX_NATIVE
} // namespace native

/// The native sine and logarithm miss this namespace's error bound, so it has the precise ones.
namespace half_precision {
using native::divide, native::exp, native::exp2, native::exp10, native::recip, native::rsqrt,
    native::sqrt;
using sycl::cos, sycl::log, sycl::log2, sycl::log10, sycl::powr, sycl::sin, sycl::tan;
} // namespace half_precision

#define SYCL_EXT_ONEAPI_NATIVE_MATH 1
namespace ext::oneapi::experimental::native {
using sycl::exp2, sycl::tanh;
} // namespace ext::oneapi::experimental::native

} // namespace sycl
