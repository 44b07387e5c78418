// What `half` and `bfloat16` share: 16 bits of storage, and arithmetic done in `float`.
#pragma once

#include <sycl/detail/narrow_formats.hpp>
#include <sycl/detail/on_device.hpp>

#include <limits>
#include <stdint.h>
#include <type_traits>

/// Calls the device's built-in of this name, or the portable function where there is no device.
#ifdef __SYCL_DEVICE_ONLY__
#define DPCXX_NARROW(name, ...)                                                                    \
  (__builtin_is_constant_evaluated() ? sycl::detail::portable::name(__VA_ARGS__)                   \
                                     : __dpcxx_##name(__VA_ARGS__))
#else
#define DPCXX_NARROW(name, ...) sycl::detail::portable::name(__VA_ARGS__)
#endif

/// Withdraws a constructor for the constants that the one from `float` rounds just as well. The
/// compiler narrows those itself, so that `half(0.1)` does not make a kernel need `aspect::fp64`.
#ifdef __SYCL_DEVICE_ONLY__
#define DPCXX_UNLESS_FLOAT_WILL_DO(encode, value)                                                  \
  __attribute__((enable_if(!__builtin_constant_p(value) ||                                         \
                               encode(static_cast<float>(value)) !=                                \
                                   encode(sycl::detail::portable::round_to_odd(value)),            \
                           "")))
#else
#define DPCXX_UNLESS_FLOAT_WILL_DO(encode, value)
#endif

namespace sycl::detail {

template <typename T>
inline constexpr bool is_wider_than_float = __is_same(T, double) || __is_same(T, long double);

/// `Self` converts from and to `float`, which also gives it comparisons and printing. Arithmetic
/// with an integer gives `Self`; with a wider floating-point number only if `Absorbing`.
template <typename Self, bool Absorbing> class narrow_float {
  template <typename T>
  static constexpr bool is_operand =
      __is_same(T, Self) || std::is_integral_v<T> || (Absorbing && std::is_floating_point_v<T>);
  template <typename A, typename B>
  using result =
      std::enable_if_t<(__is_same(A, Self) || __is_same(B, Self)) && is_operand<A> && is_operand<B>,
                       Self>;

public:
#define DPCXX_ARITHMETIC(op)                                                                       \
  template <typename A, typename B> friend constexpr result<A, B> operator op(A a, B b) {          \
    return static_cast<float>(a) op static_cast<float>(b);                                         \
  }                                                                                                \
  friend constexpr Self &operator op## = (Self & a, float b) {                                     \
    return a = static_cast<float>(a) op b;                                                         \
  }
  DPCXX_ARITHMETIC(+)
  DPCXX_ARITHMETIC(-)
  DPCXX_ARITHMETIC(*)
  DPCXX_ARITHMETIC(/)
#undef DPCXX_ARITHMETIC

  friend constexpr Self operator+(Self a) { return a; }
  friend constexpr Self operator-(Self a) {
    a.m_bits ^= 0x8000;
    return a;
  }
  friend constexpr Self &operator++(Self &a) { return a += 1.0f; }
  friend constexpr Self &operator--(Self &a) { return a -= 1.0f; }
  friend constexpr Self operator++(Self &a, int) {
    const Self before = a;
    ++a;
    return before;
  }
  friend constexpr Self operator--(Self &a, int) {
    const Self before = a;
    --a;
    return before;
  }

  template <typename Stream, typename = typename Stream::traits_type>
  friend Stream &operator>>(Stream &input, Self &value) {
    double wide = 0;
    input >> wide;
    value = wide;
    return input;
  }

protected:
  narrow_float() = default;
  constexpr explicit narrow_float(uint32_t bits) : m_bits(static_cast<uint16_t>(bits)) {}

  uint16_t m_bits;
};

/// `std::numeric_limits` of a binary format with `Digits` bits of precision.
template <typename T, int Digits, int MinExponent10, int MaxExponent10>
class narrow_float_limits : public std::numeric_limits<float> {
  static constexpr unsigned exponent_step = 1U << (Digits - 1);
  static constexpr unsigned infinity_bits = 0x8000 - exponent_step;
  static constexpr T from_bits(unsigned bits) {
    return __builtin_bit_cast(T, static_cast<uint16_t>(bits));
  }

public:
  static constexpr int digits = Digits;
  static constexpr int digits10 = (Digits - 1) * 301 / 1000;
  static constexpr int max_digits10 = 2 + Digits * 301 / 1000;
  static constexpr int max_exponent = 1 << (15 - Digits);
  static constexpr int min_exponent = 3 - max_exponent;
  static constexpr int max_exponent10 = MaxExponent10;
  static constexpr int min_exponent10 = MinExponent10;

  static constexpr T min() noexcept { return from_bits(exponent_step); }
  static constexpr T max() noexcept { return from_bits(infinity_bits - 1); }
  static constexpr T lowest() noexcept { return -max(); }
  static constexpr T epsilon() noexcept { return 1.0f / exponent_step; }
  static constexpr T round_error() noexcept { return 0.5f; }
  static constexpr T infinity() noexcept { return from_bits(infinity_bits); }
  static constexpr T quiet_NaN() noexcept { return from_bits(infinity_bits + exponent_step / 2); }
  static constexpr T signaling_NaN() noexcept {
    return from_bits(infinity_bits + exponent_step / 4);
  }
  static constexpr T denorm_min() noexcept { return from_bits(1); }
};

/// Both zeros are equal, so they hash alike.
template <typename T> struct narrow_float_hash {
  size_t operator()(T value) const noexcept {
    return value == 0.0f ? 0 : __builtin_bit_cast(uint16_t, value);
  }
};

} // namespace sycl::detail
