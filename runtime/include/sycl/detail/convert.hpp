// Conversion of one number in each rounding mode.
#pragma once

#include <sycl/detail/narrow_formats.hpp>
#include <sycl/detail/scalar_math.hpp>
#include <sycl/detail/vector_traits.hpp>

#include <limits>

namespace sycl {

enum class rounding_mode { automatic, rte, rtz, rtp, rtn };

namespace detail {

/// The neighbour of `x`, which is not NaN, above or below it.
template <typename T> T next_float(T x, bool upwards) {
  using bits_type = unsigned_of_size<sizeof(T)>;
  constexpr bits_type sign = bits_type(1) << (8 * sizeof(T) - 1);
  auto bits = __builtin_bit_cast(bits_type, x);
  if ((bits | sign) == sign)
    bits = upwards ? 1 : sign | 1;
  else
    bits += upwards == !(bits & sign) ? 1 : -1;
  return __builtin_bit_cast(T, bits);
}

/// The sign of `rounded - exact`, where `rounded` is a floating-point neighbour of `exact`.
template <typename Float, typename From> int rounding_direction(Float rounded, From exact) {
  if constexpr (std::is_integral_v<From>) {
    using limits = std::numeric_limits<From>;
    const widened<Float> wide = rounded;
    if (wide >= 2 * static_cast<widened<Float>>((limits::max)() / 2 + 1))
      return 1;
    if (wide < static_cast<widened<Float>>((limits::min)()))
      return -1;
  }
  const auto back = static_cast<From>(rounded);
  return (back > exact) - (back < exact);
}

template <rounding_mode Mode, typename T> T round_to_integer(T x) {
  if constexpr (Mode == rounding_mode::rte || Mode == rounding_mode::automatic)
    return scalar::rint(x);
  else if constexpr (Mode == rounding_mode::rtp)
    return scalar::ceil(x);
  else if constexpr (Mode == rounding_mode::rtn)
    return scalar::floor(x);
  else
    return x;
}

template <typename To, rounding_mode Mode, typename From> To convert(From x) {
  constexpr bool to_nearest = Mode == rounding_mode::automatic || Mode == rounding_mode::rte;
  if constexpr (__is_same(To, From)) {
    return x;
  } else if constexpr (is_narrow_float<From>) {
    return convert<To, Mode>(static_cast<float>(x));
  } else if constexpr (__is_enum(From) || __is_same(From, bool)) {
    return convert<To, Mode>(static_cast<int>(x));
  } else if constexpr (!is_float<To>) {
    if constexpr (is_float<From> && !__is_same(To, bool))
      x = round_to_integer<Mode>(x);
    return static_cast<To>(x);
  } else if constexpr (is_narrow_float<To> && !__is_same(From, float)) {
    return convert<To, Mode>(portable::round_to_odd(x));
  } else if constexpr (to_nearest) {
    return static_cast<To>(x);
  } else {
    const auto nearest = static_cast<To>(x);
    const int direction = rounding_direction(nearest, x);
    const bool upwards = Mode == rounding_mode::rtp || (Mode == rounding_mode::rtz && x < 0);
    return direction == (upwards ? -1 : 1) ? next_float(nearest, upwards) : nearest;
  }
}

} // namespace detail
} // namespace sycl
