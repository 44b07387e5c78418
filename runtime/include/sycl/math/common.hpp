// The common functions, and the integer functions of the same names.
#pragma once

#include <sycl/detail/builtin_traits.hpp>
#include <sycl/detail/scalar_math.hpp>

namespace sycl {

namespace detail::scalar {

template <typename T> T max(T x, T y) { return x < y ? y : x; }
template <typename T> T min(T x, T y) { return y < x ? y : x; }

template <typename T> T abs(T x) {
  if constexpr (std::is_floating_point_v<T>)
    return fabs(x);
  else
    return x < 0 ? static_cast<T>(0 - static_cast<std::make_unsigned_t<T>>(x)) : x;
}
template <typename T> T clamp(T x, T low, T high) {
  if constexpr (std::is_floating_point_v<T>)
    return fmin(fmax(x, low), high);
  else
    return min(max(x, low), high);
}

template <typename T> inline constexpr T degrees_per_radian = static_cast<T>(180 / pi<double>);
template <typename T> inline constexpr T radians_per_degree = static_cast<T>(pi<double> / 180);
template <typename T> T degrees(T radians) { return degrees_per_radian<T> * radians; }
template <typename T> T radians(T degrees) { return radians_per_degree<T> * degrees; }

template <typename T> T mix(T x, T y, T a) { return x + (y - x) * a; }
template <typename T> T step(T edge, T x) { return x < edge ? T(0) : T(1); }
/// The specification defines it by these steps, each of which rounds to `Element`.
template <typename Element, typename T> T smoothstep(T edge0, T edge1, T x) {
  const Element rise = x - edge0, run = edge1 - edge0;
  const Element t = clamp<T>(rise / run, 0, 1);
  return t * t * (3 - 2 * t);
}
template <typename T> T sign(T x) { return x > 0 ? T(1) : x < 0 ? T(-1) : x == 0 ? x : T(0); }

} // namespace detail::scalar

namespace detail {

template <typename From, typename To>
inline constexpr bool keeps_value =
    is_narrow_float<To> ? __is_same(From, To) : !(std::is_signed_v<From> && std::is_unsigned_v<To>);

/// Programs often have a `min`, `max` or `clamp` of their own. Ours take mixed arguments only where
/// no value changes, so they never take over such a call and give another answer.
template <typename Common, typename... Arguments>
using ordered_t = accept<Common, (keeps_value<typename number<Arguments>::type, Common> && ...)>;

} // namespace detail

DPCXX_ELEMENTWISE(abs, 1, as_number, scalar::abs)
DPCXX_ELEMENTWISE_TO(clamp, scalar::clamp, ordered_t<detail::common_t<3, A...>, A...>)
DPCXX_ELEMENTWISE_TO(max, scalar::max, ordered_t<detail::common_t<2, A...>, A...>)
DPCXX_ELEMENTWISE_TO(min, scalar::min, ordered_t<detail::common_t<2, A...>, A...>)
DPCXX_ELEMENTWISE(degrees, 1, as_float, scalar::degrees)
DPCXX_ELEMENTWISE(mix, 3, as_float, scalar::mix)
DPCXX_ELEMENTWISE(radians, 1, as_float, scalar::radians)
DPCXX_ELEMENTWISE(sign, 1, as_float, scalar::sign)
DPCXX_ELEMENTWISE(smoothstep, 3, as_float, scalar::smoothstep<detail::element_t<R>>)
DPCXX_ELEMENTWISE(step, 2, as_float, scalar::step)

// For an explicit template argument, which is the type of the last parameter here.
template <typename V, typename R = detail::accept<V, detail::is_vector<V>>>
R step(detail::element_t<V> edge, detail::as_float<V> x) {
  return sycl::step<V, V>(V(edge), x);
}
template <typename V, typename R = detail::accept<V, detail::is_vector<V>>>
R smoothstep(detail::element_t<V> edge0, detail::element_t<V> edge1, detail::as_float<V> x) {
  return sycl::smoothstep<V, V, V>(V(edge0), V(edge1), x);
}

} // namespace sycl
