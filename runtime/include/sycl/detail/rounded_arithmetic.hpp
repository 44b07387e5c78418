// IEEE 754 arithmetic in any rounding mode, from integer operations alone. So neither the mode of
// the processor nor fast-math can change a result.
//
// Each operation finds its exact result as `digits * 2^exponent`, with at least two bits more than
// the format keeps. Bits that it drops below those are ORed into the lowest, the "sticky" bit.
#pragma once

#include <sycl/detail/builtins.hpp>

namespace sycl::detail::portable {

template <typename T, typename Bits, typename Wide, int Precision> class rounded_arithmetic {
  using rounding = dpcxx::builtin::Rounding;
  static constexpr int width = 8 * sizeof(T);
  static constexpr Bits hidden = Bits(1) << (Precision - 1), sign = Bits(1) << (width - 1),
                        infinity = sign - hidden;
  static constexpr int top_field = int(infinity / hidden);
  /// The exponent of the smallest denormal number.
  static constexpr int lowest = 2 - top_field / 2 - Precision;

  struct number {
    bool is_negative;
    Wide digits;
    int exponent;
  };

public:
  static T fma(T a, T b, T c, rounding mode) {
    if (!is_finite(a) || !is_finite(b))
      return a * b + c;
    if (!is_finite(c))
      return c;
    const number x = unpack(a), y = unpack(b);
    // The bits that are free below both numbers make up for those that cancellation removes.
    number large =
        with_length({x.is_negative != y.is_negative, x.digits * y.digits, x.exponent + y.exponent},
                    2 * width - 1);
    number small = with_length(unpack(c), 2 * width - 1);
    if (large.exponent != small.exponent ? large.exponent < small.exponent
                                         : large.digits < small.digits) {
      const number other = large;
      large = small, small = other;
    }
    const Wide aligned = shifted(small.digits, small.exponent - large.exponent);
    if (large.is_negative == small.is_negative)
      return pack({large.is_negative, large.digits + aligned, large.exponent}, mode);
    const Wide rest = large.digits - aligned;
    return pack({rest == 0 ? mode == rounding::Down : large.is_negative, rest, large.exponent},
                mode);
  }

  static T divide(T a, T b, rounding mode) {
    const number x = with_length(unpack(a), Precision), y = with_length(unpack(b), Precision);
    const Bits result_sign = x.is_negative != y.is_negative ? sign : 0;
    const Bits top = magnitude(a), bottom = magnitude(b);
    if (top > infinity || bottom > infinity || (top == bottom && (top == 0 || top == infinity)))
      return not_a_number();
    if (top == infinity || bottom == 0)
      return from_bits(result_sign | infinity);
    if (top == 0 || bottom == infinity)
      return from_bits(result_sign);
    Bits rest = Bits(x.digits), quotient = 0;
    for (int step = 0; step < Precision + 3; ++step) {
      const bool fits = rest >= Bits(y.digits);
      quotient = 2 * quotient + fits;
      rest = 2 * (fits ? rest - Bits(y.digits) : rest);
    }
    return pack({result_sign != 0, quotient | (rest != 0), x.exponent - y.exponent - Precision - 2},
                mode);
  }

  static T sqrt(T a, rounding mode) {
    number x = with_length(unpack(a), Precision);
    if (x.is_negative && x.digits != 0)
      return not_a_number();
    if (x.digits == 0 || !is_finite(a))
      return a;
    // Each step takes the two highest bits of a word, under which the exponent must be even.
    x = with_length(x, width - ((x.exponent + Precision) & 1));
    constexpr int steps = Precision + 3;
    Bits pending = Bits(x.digits), rest = 0, root = 0;
    for (int step = 0; step < steps; ++step, pending <<= 2) {
      rest = rest << 2 | pending >> (width - 2);
      const bool fits = rest > 4 * root;
      rest -= fits ? 4 * root + 1 : 0;
      root = 2 * root + fits;
    }
    return pack({false, root | (rest != 0), (x.exponent + width) / 2 - steps}, mode);
  }

private:
  static T from_bits(Bits bits) { return __builtin_bit_cast(T, bits); }
  static T not_a_number() { return from_bits(infinity | hidden / 2); }
  static Bits magnitude(T x) { return __builtin_bit_cast(Bits, x) & ~sign; }
  static bool is_finite(T x) { return magnitude(x) < infinity; }

  static number unpack(T x) {
    const int field = int(magnitude(x) / hidden);
    return {__builtin_bit_cast(Bits, x) >= sign, magnitude(x) % hidden + (field != 0 ? hidden : 0),
            lowest + (field != 0 ? field - 1 : 0)};
  }

  static int length(Wide digits) {
    const Bits high = Bits(digits >> width);
    return high != 0 ? width + 64 - __builtin_clzll(high) : 64 - __builtin_clzll(Bits(digits));
  }

  /// A negative count shifts right, into the sticky bit.
  static Wide shifted(Wide digits, int count) {
    if (count >= 0)
      return digits << count;
    if (count <= -2 * width)
      return digits != 0;
    return digits >> -count | (digits << (2 * width + count) != 0);
  }

  /// The same value with `bits` digits, of which it has no more. Zero gets the lowest exponent.
  static number with_length(number x, int bits) {
    if (x.digits == 0)
      return {x.is_negative, 0, 4 * lowest};
    const int count = bits - length(x.digits);
    return {x.is_negative, x.digits << count, x.exponent - count};
  }

  static T pack(number x, rounding mode) {
    const Bits result_sign = x.is_negative ? sign : 0;
    if (x.digits == 0)
      return from_bits(result_sign);
    // The exponent's field, less the 1 that the hidden bit adds to it.
    const int unbounded = x.exponent + length(x.digits) - Precision - lowest;
    const int field = unbounded < 0 ? 0 : unbounded;
    const auto digits = Bits(shifted(x.digits, x.exponent - lowest - field + 2));
    const bool is_nearest = mode == rounding::Nearest,
               is_away = mode == (x.is_negative ? rounding::Down : rounding::Up);
    if (field >= top_field - 1)
      return from_bits(result_sign | (is_nearest || is_away ? infinity : infinity - 1));
    const bool rounds_up = is_nearest ? (digits & 2) && (digits & 5) : is_away && (digits & 3);
    return from_bits(result_sign | (Bits(field) * hidden + (digits >> 2) + rounds_up));
  }
};

using rounded_f32 = rounded_arithmetic<float, uint32_t, uint64_t, 24>;
#ifdef __SIZEOF_INT128__
using rounded_f64 = rounded_arithmetic<double, uint64_t, __uint128_t, 53>;
#else
using rounded_f64 = rounded_arithmetic<double, uint64_t, unsigned _BitInt(128), 53>;
#endif

} // namespace sycl::detail::portable
