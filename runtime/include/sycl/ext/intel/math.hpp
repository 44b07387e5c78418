// Intel's device math functions, which mirror CUDA's. Those that SYCL has too are SYCL's own.
#pragma once

#include <sycl/ext/intel/math/conversions.hpp>
#include <sycl/ext/intel/math/halves.hpp>
#include <sycl/ext/intel/math/integers.hpp>
#include <sycl/ext/intel/math/rounding.hpp>
#include <sycl/ext/intel/math/special_functions.hpp>
#include <sycl/sycl.hpp>

namespace sycl::ext::intel::math {

using std::llrint, std::llround, std::lrint, std::lround, std::scalbn;
using sycl::acos, sycl::acosh, sycl::asin, sycl::asinh, sycl::atan, sycl::atan2, sycl::atanh,
    sycl::cbrt, sycl::ceil, sycl::copysign, sycl::cos, sycl::cosh, sycl::cospi, sycl::erf,
    sycl::erfc, sycl::exp, sycl::exp10, sycl::exp2, sycl::expm1, sycl::fdim, sycl::floor,
    sycl::fmod, sycl::frexp, sycl::hypot, sycl::ilogb, sycl::isfinite, sycl::isinf, sycl::isnan,
    sycl::ldexp, sycl::lgamma, sycl::log, sycl::log10, sycl::log1p, sycl::log2, sycl::logb,
    sycl::max, sycl::min, sycl::modf, sycl::nextafter, sycl::pow, sycl::pown, sycl::remainder,
    sycl::remquo, sycl::rint, sycl::round, sycl::rsqrt, sycl::signbit, sycl::sin, sycl::sinh,
    sycl::sinpi, sycl::sqrt, sycl::tan, sycl::tanh, sycl::tgamma, sycl::trunc;

template <typename T> T inv(T x) { return T(1) / x; }
template <typename T> T rcbrt(T x) { return T(1) / sycl::cbrt(x); }
template <typename T> T rhypot(T x, T y) { return T(1) / sycl::hypot(x, y); }
/// A NaN gives 0.
template <typename T> T saturate(T x) { return x > 1 ? T(1) : x > 0 ? x : T(0); }

template <typename T> void sincos(T x, T *sine, T *cosine) {
  *sine = sycl::sin(x), *cosine = sycl::cos(x);
}
template <typename T> void sincospi(T x, T *sine, T *cosine) {
  *sine = sycl::sinpi(x), *cosine = sycl::cospi(x);
}

template <typename T> T norm3d(T x, T y, T z) { return sycl::hypot(sycl::hypot(x, y), z); }
template <typename T> T norm4d(T x, T y, T z, T w) {
  return sycl::hypot(sycl::hypot(x, y), sycl::hypot(z, w));
}
template <typename T> T norm(int size, const T *values) {
  T length = 0;
  for (int i = 0; i < size; ++i)
    length = sycl::hypot(length, values[i]);
  return length;
}
template <typename T> T rnorm3d(T x, T y, T z) { return T(1) / math::norm3d(x, y, z); }
template <typename T> T rnorm4d(T x, T y, T z, T w) { return T(1) / math::norm4d(x, y, z, w); }
template <typename T> T rnorm(int size, const T *values) { return T(1) / math::norm(size, values); }

} // namespace sycl::ext::intel::math
