// Conversions with a rounding mode in their name: down, to nearest, up and towards zero. One to an
// integer saturates, and gives 0 for a NaN.
#pragma once

#include <sycl/bit_cast.hpp>
#include <sycl/ext/oneapi/bfloat16.hpp>
#include <sycl/math/floating_point.hpp>
#include <sycl/vec.hpp>

#include <limits>

namespace sycl::detail {

template <typename To, rounding_mode Mode, typename From> To saturating_convert(From from) {
  using wide = std::conditional_t<std::is_same_v<From, double>, double, float>;
  using limits = std::numeric_limits<To>;
  const auto x = static_cast<wide>(from);
  const wide whole = Mode == rounding_mode::rtn   ? sycl::floor(x)
                     : Mode == rounding_mode::rtp ? sycl::ceil(x)
                     : Mode == rounding_mode::rtz ? sycl::trunc(x)
                                                  : sycl::rint(x);
  // If the largest integer is no `wide`, it rounds up to the first number that is too large.
  return whole >= wide((limits::max)())   ? (limits::max)()
         : whole <= wide((limits::min)()) ? (limits::min)()
         : whole == whole                 ? static_cast<To>(whole)
                                          : To(0);
}

template <typename To, rounding_mode Mode, typename From> To named_convert(From from) {
  if constexpr (std::is_integral_v<To>) {
    return detail::saturating_convert<To, Mode>(from);
  } else if constexpr (!std::is_same_v<To, ext::oneapi::bfloat16>) {
    return detail::convert<To, Mode>(from);
  } else if constexpr (Mode == rounding_mode::rte) {
    return To(from);
  } else {
    // Rounding twice in one direction is rounding once.
    const float x = detail::convert<float, Mode>(from);
    const auto bits = sycl::bit_cast<uint32_t>(x);
    const bool is_away =
        (bits & 0xFFFF) != 0 && Mode == (x < 0 ? rounding_mode::rtn : rounding_mode::rtp);
    return x != x ? To(x) : sycl::bit_cast<To>(static_cast<uint16_t>((bits >> 16) + is_away));
  }
}

} // namespace sycl::detail

namespace sycl::ext::intel::math {

#define DPCXX_CONVERT(name, From, To, mode)                                                        \
  template <typename Result = To, typename = From> Result name(From x) {                           \
    return sycl::detail::named_convert<To, rounding_mode::mode>(x);                                \
  }
#define DPCXX_ROUNDED(from, From, to, To)                                                          \
  DPCXX_CONVERT(from##2##to##_rd, From, To, rtn)                                                   \
  DPCXX_CONVERT(from##2##to##_rn, From, To, rte)                                                   \
  DPCXX_CONVERT(from##2##to##_ru, From, To, rtp)                                                   \
  DPCXX_CONVERT(from##2##to##_rz, From, To, rtz)
#define DPCXX_BOTH_WAYS(a, A, b, B) DPCXX_ROUNDED(a, A, b, B) DPCXX_ROUNDED(b, B, a, A)
#define DPCXX_WITH_INTEGERS(name, T)                                                               \
  DPCXX_BOTH_WAYS(name, T, short, short)                                                           \
  DPCXX_BOTH_WAYS(name, T, ushort, unsigned short)                                                 \
  DPCXX_BOTH_WAYS(name, T, int, int)                                                               \
  DPCXX_BOTH_WAYS(name, T, uint, unsigned)                                                         \
  DPCXX_BOTH_WAYS(name, T, ll, long long)                                                          \
  DPCXX_BOTH_WAYS(name, T, ull, unsigned long long)
DPCXX_WITH_INTEGERS(double, double)
DPCXX_WITH_INTEGERS(float, float)
DPCXX_WITH_INTEGERS(half, half)
DPCXX_WITH_INTEGERS(bfloat16, oneapi::bfloat16)
DPCXX_ROUNDED(double, double, float, float)
DPCXX_ROUNDED(float, float, half, half)
DPCXX_ROUNDED(float, float, bfloat16, oneapi::bfloat16)
DPCXX_CONVERT(double2half, double, half, rte)
DPCXX_CONVERT(double2bfloat16, double, oneapi::bfloat16, rte)
DPCXX_CONVERT(float2bfloat16, float, oneapi::bfloat16, rte)
#undef DPCXX_WITH_INTEGERS
#undef DPCXX_BOTH_WAYS
#undef DPCXX_ROUNDED
#undef DPCXX_CONVERT

template <typename To = float, typename = half> To half2float(half x) { return float(x); }
template <typename To = float, typename = oneapi::bfloat16> To bfloat162float(oneapi::bfloat16 x) {
  return float(x);
}

#define DPCXX_AS(a, A, b, B)                                                                       \
  template <typename To = B, typename = A> To a##_as_##b(A x) { return sycl::bit_cast<B>(x); }     \
  template <typename To = A, typename = B> To b##_as_##a(B x) { return sycl::bit_cast<A>(x); }
DPCXX_AS(float, float, int, int)
DPCXX_AS(float, float, uint, unsigned)
DPCXX_AS(double, double, longlong, long long)
DPCXX_AS(half, half, short, short)
DPCXX_AS(half, half, ushort, unsigned short)
DPCXX_AS(bfloat16, oneapi::bfloat16, short, short)
DPCXX_AS(bfloat16, oneapi::bfloat16, ushort, unsigned short)
#undef DPCXX_AS

template <typename To = int> To double2hiint(double x) {
  return int(sycl::bit_cast<uint64_t>(x) >> 32);
}
template <typename To = int> To double2loint(double x) { return int(sycl::bit_cast<uint64_t>(x)); }
template <typename To = double> To hiloint2double(int high, int low) {
  return sycl::bit_cast<double>(uint64_t(uint32_t(high)) << 32 | uint32_t(low));
}

} // namespace sycl::ext::intel::math
