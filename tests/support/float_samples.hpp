// Seeded inputs for tests of floating-point functions, and the measure of their errors.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>
#include <vector>

namespace dpcxx::test {

using Exact = long double;

/// The distance between the numbers of type `T` around `x`.
template <typename T> Exact unitInLastPlace(Exact x) {
  using Limits = std::numeric_limits<T>;
  return std::ldexp(1.0L, std::max(std::ilogb(x), Limits::min_exponent - 1) + 1 - Limits::digits);
}

template <typename T> Exact widen(T x) { return static_cast<double>(x); }

/// Infinite unless zeros, infinities and NaNs come out as they are. An overflow counts as the
/// number after the largest.
template <typename T> Exact errorInUlp(T value, Exact exact) {
  const Exact got = widen(value), beyond = std::ldexp(1.0L, std::numeric_limits<T>::max_exponent);
  if (std::isnan(exact) || std::isnan(got))
    return std::isnan(exact) && std::isnan(got) ? 0 : INFINITY;
  if (exact == 0 || std::isinf(exact))
    return got == exact && std::signbit(got) == std::signbit(exact) ? 0 : INFINITY;
  exact = std::clamp(exact, -beyond, beyond);
  return std::fabs(std::clamp(got, -beyond, beyond) - exact) / unitInLastPlace<T>(exact);
}

/// The numbers at which functions have their special cases, with both signs.
template <typename T> std::vector<T> specialValues() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> values = {Limits::quiet_NaN()};
  for (const T x : {T(0), T(0.5F), T(1), T(1.5F), T(2), T(3), Limits::denorm_min(), Limits::min(),
                    T(1) / Limits::epsilon(), Limits::max(), Limits::infinity()})
    values.insert(values.end(), {x, -x});
  return values;
}

template <typename T> class Sampler {
public:
  /// From the whole range, or from one of the stretches where functions change their method.
  T next() {
    using Limits = std::numeric_limits<T>;
    const double fraction = std::ldexp(static_cast<double>(engine() >> 11), -53);
    const double sizes[] = {std::ldexp(1 + fraction, between(Limits::min_exponent - Limits::digits,
                                                             Limits::max_exponent - 1)),
                            std::ldexp(1 + fraction, between(-12, 12)),
                            1 + std::ldexp(fraction - 0.5, between(-Limits::digits, 0)),
                            fraction,
                            4 * fraction,
                            1.1 * Limits::max_exponent * fraction,
                            between(1, 80) / 4.0};
    const double size = sizes[engine() % std::size(sizes)];
    return static_cast<T>(engine() % 3 == 0 ? -size : size);
  }

  int between(int low, int high) { return low + static_cast<int>(engine() % (high - low + 1)); }
  uint64_t bits() { return engine(); }

private:
  std::mt19937_64 engine{2020};
};

} // namespace dpcxx::test
