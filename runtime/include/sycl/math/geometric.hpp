// The geometric functions.
#pragma once

#include <sycl/math/native.hpp>

#include <limits>

namespace sycl {

namespace detail {

template <typename V> wide_element<V> wide_dot(const V &p, const V &q) {
  using T = wide_element<V>;
  T sum = at<T>(p, 0) * at<T>(q, 0);
  for (int i = 1; i < shape<V>::size; ++i)
    sum += at<T>(p, i) * at<T>(q, i);
  return sum;
}

/// A point times a power of two, such that its squared length neither overflows nor underflows.
template <typename V> struct scaled_point {
  using T = wide_element<V>;
  using limits = std::numeric_limits<T>;
  static constexpr T up = static_cast<T>(sizeof(T) == 4 ? 0x1p100 : 0x1p700);
  /// No further than needed, since the small coordinates lose their bits.
  static constexpr T down = static_cast<T>(sizeof(T) == 4 ? 0x1p-66 : 0x1p-514);
  static constexpr T small = (limits::min)() / limits::epsilon();

  explicit scaled_point(const V &p)
      : point(generate<with_element<V, T>>([&](int i) { return at<T>(p, i); })),
        square(wide_dot(point, point)) {
    constexpr T highest = (limits::max)();
    if (square < small || square > highest) {
      scale = square < small ? up : down;
      point *= scale;
      square = wide_dot(point, point);
    }
  }

  with_element<V, T> point;
  T square;
  T scale = 1;
};

template <typename... Points> using coordinate_t = element_t<float_result<Points...>>;

} // namespace detail

template <typename P, typename Q> detail::coordinate_t<P, Q> dot(P p, Q q) {
  using V = detail::float_result<P, Q>;
  return detail::wide_dot(V(p), V(q));
}

template <typename P, typename Q, typename V = detail::float_result<P, Q>> V cross(P p, Q q) {
  static_assert(V::size() == 3 || V::size() == 4, "cross takes vectors of 3 or 4 elements");
  V result{};
  result[0] = p[1] * q[2] - p[2] * q[1];
  result[1] = p[2] * q[0] - p[0] * q[2];
  result[2] = p[0] * q[1] - p[1] * q[0];
  return result;
}

template <typename P> detail::coordinate_t<P> length(P p) {
  const detail::scaled_point<detail::float_result<P>> scaled(p);
  const auto root = detail::scalar::sqrt(scaled.square);
  return scaled.scale == 1 ? root : root / scaled.scale;
}

/// Variadic, to rank below `std::distance`.
template <typename... Points, typename V = detail::as_float<detail::common_t<2, Points...>>>
detail::element_t<V> distance(Points... points) {
  return sycl::length((V(points) - ...));
}

template <typename P, typename V = detail::float_result<P>> V normalize(P p) {
  using T = detail::wide_element<V>;
  detail::scaled_point<V> scaled(p);
  if (scaled.square == 0)
    return p;
  // Infinite coordinates alone give the direction.
  if (__builtin_isinf(scaled.square))
    scaled = detail::scaled_point<V>(detail::generate<V>([&](int i) {
      const T x = detail::at<T>(p, i);
      return detail::scalar::copysign(static_cast<T>(__builtin_isinf(x) != 0), x);
    }));
  const T factor = detail::scalar::rsqrt(scaled.square);
  return detail::generate<V>([&](int i) { return detail::at<T>(scaled.point, i) * factor; });
}

template <typename P> detail::coordinate_t<P> fast_length(P p) {
  return half_precision::sqrt(sycl::dot(p, p));
}
template <typename P, typename Q> detail::coordinate_t<P, Q> fast_distance(P p, Q q) {
  return sycl::fast_length(p - q);
}
template <typename P, typename V = detail::float_result<P>> V fast_normalize(P p) {
  const auto square = sycl::dot(p, p);
  return square == 0 ? V(p) : V(p * half_precision::rsqrt(square));
}

} // namespace sycl
