// Bessel functions and the relatives of the error function, for `float` and `double`. Near a zero
// of J or Y the error is small against the function's amplitude, not against its value.
#pragma once

#include <sycl/math/floating_point.hpp>
#include <sycl/math/relational.hpp>

#include <limits>

namespace sycl::detail::special {

template <typename T> using if_real = std::enable_if_t<std::is_floating_point_v<T>, T>;
template <typename T> inline constexpr T pi = T(3.14159265358979323846);
template <typename T> inline constexpr T root_pi = T(1.77245385090551602730);
template <typename T> inline constexpr T root_two = T(1.41421356237309504880);
template <typename T> inline constexpr T euler = T(0.57721566490153286061);
template <typename T> inline constexpr T infinity = std::numeric_limits<T>::infinity();
template <typename T> inline constexpr T not_a_number = std::numeric_limits<T>::quiet_NaN();

/// From here on, 24 terms of the asymptotic series reach the precision of `double`.
inline constexpr int large = 25;

/// Hankel's series of order 0 or 1, as four sums: term k goes to sum k mod 4.
template <typename T> void hankel_sums(int order, T x, T (&sums)[4]) {
  sums[0] = sums[1] = sums[2] = sums[3] = 0;
  T term = 1;
  for (int k = 0; k < 24; ++k) {
    sums[k % 4] += term;
    term *= T(4 * order - (2 * k + 1) * (2 * k + 1)) / T(8 * (k + 1)) / x;
  }
}

/// J, or with `second_kind` Y, of order 0 or 1 at a large x.
template <typename T> T asymptotic(int order, bool second_kind, T x) {
  if (x == infinity<T>)
    return 0;
  T sums[4];
  hankel_sums(order, x, sums);
  const T p = sums[0] - sums[2], q = sums[1] - sums[3], s = sycl::sin(x), c = sycl::cos(x);
  // Of x - (2 order + 1) pi / 4, times the root of 2.
  const T cosine = order == 0 ? s + c : s - c, sine = order == 0 ? s - c : -s - c;
  return (second_kind ? p * sine + q * cosine : p * cosine - q * sine) /
         (root_pi<T> * sycl::sqrt(x));
}

/// Takes orders 0 and 1 up to `order`. That is stable for Y, and for J while the order is below x.
template <typename T> T recur_upwards(unsigned order, T x, T zeroth, T first) {
  for (unsigned k = 1; k < order && !sycl::isinf(first); ++k)
    zeroth = std::exchange(first, T(2) * T(k) / x * first - zeroth);
  return order == 0 ? zeroth : first;
}

template <typename T> struct bessel_values {
  /// J of the order that was asked for, and the sums in Neumann's series of Y0 and Y1.
  T j, j0, j1, for_y0, for_y1;
};

/// Miller's algorithm: the recurrence runs down from an order at which J is negligible, and
/// J0 + 2 J2 + 2 J4 + ... = 1 gives the scale.
template <typename T> bessel_values<T> recur_downwards(unsigned order, T x) {
  // Below this, one term of the power series is exact, and a step of the recurrence could overflow.
  if (x < T(1e-9)) {
    T j = 1;
    for (unsigned k = 1; k <= order && j != 0; ++k)
      j *= x / T(2) / T(k);
    return {j, 1, x / 2, 0, -x / 2};
  }
  const T highest = sycl::fmax(T(order), x);
  T above = 0, current = 1, total = 0, j = 0, for_y0 = 0, for_y1 = 0;
  for (auto k = static_cast<uint64_t>(highest + sycl::sqrt(60 * highest)) + 12; k > 0; --k) {
    const T below = T(2 * k) / x * current - above;
    if (k == order)
      j = current;
    if (k % 2 == 0) {
      const T weight = T(k % 4 == 0 ? 2 : -2) / T(k);
      total += 2 * current;
      for_y0 += weight * current;
      for_y1 += weight * (below - above);
    }
    above = std::exchange(current, below);
    if (constexpr T limit = T(1ULL << 40); sycl::fabs(current) > limit)
      for (T *each : {&above, &current, &total, &j, &for_y0, &for_y1})
        *each /= limit;
  }
  total += current;
  return {(order == 0 ? current : j) / total, current / total, above / total, for_y0 / total,
          for_y1 / total};
}

template <typename T> T bessel_j(int n, T x) {
  const unsigned order = n < 0 ? 0U - unsigned(n) : unsigned(n);
  const T sign = order % 2 == 1 && (n < 0) != (x < 0) ? -1 : 1, a = sycl::fabs(x);
  if (sycl::isnan(x))
    return x;
  if (a >= large && T(order) < a)
    return sign * recur_upwards(order, a, asymptotic(0, false, a), asymptotic(1, false, a));
  return sign * recur_downwards(order, a).j;
}

template <typename T> T bessel_y(int n, T x) {
  const unsigned order = n < 0 ? 0U - unsigned(n) : unsigned(n);
  const T sign = order % 2 == 1 && n < 0 ? -1 : 1;
  if (!(x > 0))
    return x == 0 ? -sign * infinity<T> : not_a_number<T>;
  if (x >= large)
    return sign * recur_upwards(order, x, asymptotic(0, true, x), asymptotic(1, true, x));
  const bessel_values<T> v = recur_downwards(0, x);
  const T logarithm = sycl::log(x) - sycl::log(T(2)) + euler<T>;
  return sign * recur_upwards(order, x, 2 / pi<T> * (logarithm * v.j0 - 2 * v.for_y0),
                              2 / pi<T> * (logarithm * v.j1 - v.j0 / x + v.for_y1));
}

/// Of order 0 or 1.
template <typename T> T bessel_i(int order, T x) {
  const T a = sycl::fabs(x), sign = order == 1 ? sycl::copysign(T(1), x) : 1;
  if (!sycl::isfinite(x))
    return sign * a;
  if (a >= large) {
    T sums[4];
    hankel_sums(order, a, sums);
    // In halves, since the exponential overflows before the result does.
    const T half_growth = sycl::exp(a / 2);
    return sign * (sums[0] - sums[1] + sums[2] - sums[3]) * half_growth /
           (root_two<T> * root_pi<T> * sycl::sqrt(a)) * half_growth;
  }
  T term = order == 0 ? 1 : a / 2, sum = term;
  for (int k = 1; term > sum * std::numeric_limits<T>::epsilon(); ++k)
    sum += term *= a * a / T(4 * k * (k + order));
  return sign * sum;
}

template <typename T> T erfcx(T x) {
  if (x < 5) {
    // The rounding error of the square would be magnified.
    const T square = x * x, growth = sycl::exp(square);
    return sycl::isinf(growth) ? growth : growth * (1 + sycl::fma(x, x, -square)) * sycl::erfc(x);
  }
  // Laplace's continued fraction.
  T denominator = x;
  for (int k = 24; k > 0; --k)
    denominator = x + T(k) / 2 / denominator;
  return 1 / root_pi<T> / denominator;
}

/// Newton's method, for |y| up to a half.
template <typename T> T central_erfinv(T y) {
  T x = y * root_pi<T> / 2;
  for (int step = 0; step < 4; ++step)
    x -= (sycl::erf(x) - y) * root_pi<T> / 2 * sycl::exp(x * x);
  return x;
}

/// Newton's method on the logarithm of erfc, which is concave and never underflows. It starts above
/// the root, and so approaches it from one side. For y up to a half.
template <typename T> T tail_erfcinv(T y) {
  if (!(y > 0))
    return y == 0 ? infinity<T> : not_a_number<T>;
  const T target = sycl::log(y);
  T x = sycl::sqrt(-target);
  for (int step = 0; step < 6; ++step) {
    const T scaled = special::erfcx(x);
    x += (sycl::log(scaled) - sycl::fma(x, x, target)) * scaled * root_pi<T> / 2;
  }
  return x;
}

} // namespace sycl::detail::special

namespace sycl::ext::intel::math {

#define DPCXX_SPECIAL(name, ...)                                                                   \
  template <typename T> sycl::detail::special::if_real<T> name(T x) {                              \
    using namespace sycl::detail::special;                                                         \
    return __VA_ARGS__;                                                                            \
  }
DPCXX_SPECIAL(j0, bessel_j(0, x))
DPCXX_SPECIAL(j1, bessel_j(1, x))
DPCXX_SPECIAL(y0, bessel_y(0, x))
DPCXX_SPECIAL(y1, bessel_y(1, x))
DPCXX_SPECIAL(cyl_bessel_i0, bessel_i(0, x))
DPCXX_SPECIAL(cyl_bessel_i1, bessel_i(1, x))
DPCXX_SPECIAL(erfinv, sycl::fabs(x) <= T(0.5) ? central_erfinv(x)
                                              : sycl::copysign(tail_erfcinv(1 - sycl::fabs(x)), x))
DPCXX_SPECIAL(erfcinv,
              x<T(0.5) ? tail_erfcinv(x) : x> T(1.5) ? -tail_erfcinv(2 - x) : central_erfinv(1 - x))
DPCXX_SPECIAL(cdfnorm, sycl::erfc(-x / root_two<T>) / 2)
DPCXX_SPECIAL(cdfnorminv, -root_two<T> *math::erfcinv(2 * x))
#undef DPCXX_SPECIAL

using sycl::detail::special::erfcx;

template <typename T> sycl::detail::special::if_real<T> jn(int n, T x) {
  return sycl::detail::special::bessel_j(n, x);
}
template <typename T> sycl::detail::special::if_real<T> yn(int n, T x) {
  return sycl::detail::special::bessel_y(n, x);
}

} // namespace sycl::ext::intel::math
