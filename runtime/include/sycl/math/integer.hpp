// The integer functions. Those that also take floating-point numbers are in common.hpp.
#pragma once

#include <sycl/math/floating_point.hpp>

#include <limits>

namespace sycl {

namespace detail::scalar {

template <typename T> using bits_of = std::make_unsigned_t<T>;
template <typename T> inline constexpr int width = 8 * sizeof(T);
template <typename T> inline constexpr T highest = (std::numeric_limits<T>::max)();
template <typename T> inline constexpr T lowest = std::numeric_limits<T>::lowest();
/// Holds the product of two `T` of up to 32 bits.
template <typename T> using product_of = std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>;

template <typename T> T abs_diff(T x, T y) {
  return static_cast<T>(x < y ? bits_of<T>(y) - bits_of<T>(x) : bits_of<T>(x) - bits_of<T>(y));
}
template <typename T> T add_sat(T x, T y) {
  if (y > 0)
    return x > highest<T> - y ? highest<T> : static_cast<T>(x + y);
  return x < lowest<T> - y ? lowest<T> : static_cast<T>(x + y);
}
template <typename T> T sub_sat(T x, T y) {
  if (y > 0)
    return x < lowest<T> + y ? lowest<T> : static_cast<T>(x - y);
  return x > highest<T> + y ? highest<T> : static_cast<T>(x - y);
}
template <typename T> T hadd(T x, T y) { return static_cast<T>((x >> 1) + (y >> 1) + (x & y & 1)); }
template <typename T> T rhadd(T x, T y) {
  return static_cast<T>((x >> 1) + (y >> 1) + ((x | y) & 1));
}
template <typename T> T clz(T x) {
  if (x == 0)
    return width<T>;
  return static_cast<T>(sizeof(T) == 8 ? __builtin_clzll(x)
                                       : __builtin_clz(bits_of<T>(x)) - (32 - width<T>));
}
template <typename T> T ctz(T x) {
  if (x == 0)
    return width<T>;
  return static_cast<T>(sizeof(T) == 8 ? __builtin_ctzll(x) : __builtin_ctz(x));
}
template <typename T> T popcount(T x) {
  return static_cast<T>(sizeof(T) == 8 ? __builtin_popcountll(x)
                                       : __builtin_popcount(bits_of<T>(x)));
}

template <typename T> T rotate(T x, T count) {
  const bits_of<T> bits = x;
  const unsigned left = static_cast<unsigned>(count) % width<T>;
  return static_cast<T>(bits << left | bits >> (width<T> - left) % width<T>);
}

template <typename T> T mul_hi(T x, T y) {
  if constexpr (sizeof(T) < 8) {
    return static_cast<T>(product_of<T>(x) * y >> width<T>);
  } else {
    // Long multiplication, since SPIR-V has no 128-bit integers.
    const uint64_t a = x, b = y, low = 0xffffffff;
    const uint64_t middle = (a >> 32) * (b & low) + ((a & low) * (b & low) >> 32);
    const uint64_t carry = (a & low) * (b >> 32) + (middle & low);
    uint64_t high = (a >> 32) * (b >> 32) + (middle >> 32) + (carry >> 32);
    if constexpr (std::is_signed_v<T>)
      high -= (x < 0 ? b : 0) + (y < 0 ? a : 0);
    return static_cast<T>(high);
  }
}
template <typename T> T mad_hi(T a, T b, T c) {
  return static_cast<T>(bits_of<T>(mul_hi(a, b)) + bits_of<T>(c));
}

template <typename T> T mad_sat(T a, T b, T c) {
  if constexpr (sizeof(T) < 8) {
    const product_of<T> exact = product_of<T>(a) * b + c;
    return exact > highest<T> ? highest<T> : exact < lowest<T> ? lowest<T> : static_cast<T>(exact);
  } else {
    const auto upper_half = [](T value) { return value < 0 ? T(-1) : T(0); };
    const uint64_t low = uint64_t(a) * uint64_t(b) + uint64_t(c);
    const T high = mul_hi(a, b) + upper_half(c) + (low < uint64_t(c));
    if (high == upper_half(static_cast<T>(low)))
      return static_cast<T>(low);
    return high < 0 ? lowest<T> : highest<T>;
  }
}

template <typename T> T mul24(T x, T y) { return static_cast<T>(bits_of<T>(x) * bits_of<T>(y)); }
template <typename T> T mad24(T x, T y, T z) {
  return static_cast<T>(bits_of<T>(mul24(x, y)) + bits_of<T>(z));
}

} // namespace detail::scalar

#define DPCXX_INTEGER(name, arity) DPCXX_ELEMENTWISE(name, arity, as_integer, scalar::name)
DPCXX_INTEGER(abs_diff, 2)
DPCXX_INTEGER(add_sat, 2)
DPCXX_INTEGER(clz, 1)
DPCXX_INTEGER(ctz, 1)
DPCXX_INTEGER(hadd, 2)
DPCXX_INTEGER(mad24, 3)
DPCXX_INTEGER(mad_hi, 3)
DPCXX_INTEGER(mad_sat, 3)
DPCXX_INTEGER(mul24, 2)
DPCXX_INTEGER(mul_hi, 2)
DPCXX_INTEGER(popcount, 1)
DPCXX_INTEGER(rhadd, 2)
DPCXX_INTEGER(rotate, 2)
DPCXX_INTEGER(sub_sat, 2)
#undef DPCXX_INTEGER

template <typename High, typename Low,
          typename V = detail::as_integer<typename detail::number<High>::type>,
          typename T = detail::element_t<V>>
auto upsample(High high, Low low) {
  static_assert(sizeof(T) < 8, "upsample takes integers of up to 32 bits");
  using Bits = detail::unsigned_of_size<2 * sizeof(T)>;
  using Wide = std::conditional_t<std::is_signed_v<T>, std::make_signed_t<Bits>, Bits>;
  return detail::generate<detail::with_element<V, Wide>>([&](int i) {
    return detail::at<Bits>(high, i) << 8 * sizeof(T) | detail::at<std::make_unsigned_t<T>>(low, i);
  });
}

} // namespace sycl
