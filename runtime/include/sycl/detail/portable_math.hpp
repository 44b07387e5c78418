// The math built-ins in terms of C's functions: for the host, and for devices that lack them.
#pragma once

#include <sycl/detail/c_math.hpp>

namespace sycl::detail::portable {

using scalar::pi;

template <typename T> T rsqrt(T x) { return 1 / scalar::sqrt(x); }

template <typename T> T cbrt(T x) {
  if constexpr (sizeof(T) == 4) {
    return __builtin_cbrtf(x);
  } else {
    // The C library's is off by over 3 ulp, and SYCL allows 2. A step of Newton's method mends
    // that.
    const T root = __builtin_cbrt(x);
    return root == 0 || __builtin_isinf(root) ? root : root - (root - x / (root * root)) / 3;
  }
}

template <typename T> T acospi(T x) { return scalar::acos(x) / pi<T>; }
template <typename T> T asinpi(T x) { return scalar::asin(x) / pi<T>; }
template <typename T> T atanpi(T x) { return scalar::atan(x) / pi<T>; }
template <typename T> T atan2pi(T y, T x) { return scalar::atan2(y, x) / pi<T>; }

} // namespace sycl::detail::portable
