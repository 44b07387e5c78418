// Functions of integers, and of the two or four small integers that one word holds.
#pragma once

#include <sycl/math/common.hpp>
#include <sycl/math/integer.hpp>

#include <limits>

namespace sycl::detail {

/// Applies `op` to each pair of lanes as `int`s, and keeps the lowest bits of its results.
template <typename Lane, typename Operation>
unsigned by_lanes(unsigned a, unsigned b, Operation op) {
  using bits = std::make_unsigned_t<Lane>;
  unsigned result = 0;
  for (unsigned shift = 0; shift < 32; shift += 8 * sizeof(Lane))
    result |= unsigned(bits(op(int(Lane(a >> shift)), int(Lane(b >> shift))))) << shift;
  return result;
}

template <typename Lane> int saturate_to(int x) {
  return sycl::clamp(x, int((std::numeric_limits<Lane>::min)()),
                     int((std::numeric_limits<Lane>::max)()));
}

/// The larger or smaller of each pair of lanes. A lane may be the whole word.
template <typename Lane, bool WantsLarger> unsigned extreme_lanes(unsigned a, unsigned b) {
  return detail::by_lanes<Lane>(
      a, b, [](int x, int y) { return (Lane(x) < Lane(y)) == WantsLarger ? y : x; });
}

/// Wraps around.
template <typename Lane> unsigned add_lanes(unsigned a, unsigned b) {
  return detail::by_lanes<Lane>(a, b, [](int x, int y) { return unsigned(x) + unsigned(y); });
}

template <typename Lane> unsigned sum_of_lanes(unsigned word) {
  unsigned sum = 0;
  for (unsigned shift = 0; shift < 32; shift += 8 * sizeof(Lane))
    sum += Lane(word >> shift);
  return sum;
}

} // namespace sycl::detail

namespace sycl::ext::intel::math {

// Each is a template, since programs name its type: `popc<int>(x)`.
#define DPCXX_INTEGER(Result, name, parameters, ...)                                               \
  template <typename = Result> Result name parameters { return static_cast<Result>(__VA_ARGS__); }
DPCXX_INTEGER(int, popc, (unsigned x), sycl::popcount(x))
DPCXX_INTEGER(int, popcll, (unsigned long long x), sycl::popcount(x))
DPCXX_INTEGER(int, clz, (int x), sycl::clz(x))
DPCXX_INTEGER(int, clzll, (long long x), sycl::clz(x))
DPCXX_INTEGER(int, ffs, (int x), x == 0 ? 0 : sycl::ctz(x) + 1)
DPCXX_INTEGER(int, ffsll, (long long x), x == 0 ? 0 : sycl::ctz(x) + 1)
DPCXX_INTEGER(int, mul24, (int x, int y),
              unsigned(int(unsigned(x) << 8) >> 8) * unsigned(int(unsigned(y) << 8) >> 8))
DPCXX_INTEGER(unsigned, umul24, (unsigned x, unsigned y), (x & 0xFFFFFF) * (y & 0xFFFFFF))
DPCXX_INTEGER(int, mulhi, (int x, int y), sycl::mul_hi(x, y))
DPCXX_INTEGER(unsigned, umulhi, (unsigned x, unsigned y), sycl::mul_hi(x, y))
DPCXX_INTEGER(long long, mul64hi, (long long x, long long y), sycl::mul_hi(x, y))
DPCXX_INTEGER(unsigned long long, umul64hi, (unsigned long long x, unsigned long long y),
              sycl::mul_hi(x, y))
DPCXX_INTEGER(int, hadd, (int x, int y), sycl::hadd(x, y))
DPCXX_INTEGER(int, rhadd, (int x, int y), sycl::rhadd(x, y))
DPCXX_INTEGER(unsigned, uhadd, (unsigned x, unsigned y), sycl::hadd(x, y))
DPCXX_INTEGER(unsigned, urhadd, (unsigned x, unsigned y), sycl::rhadd(x, y))
DPCXX_INTEGER(unsigned, sad, (int x, int y, unsigned z),
              unsigned(sycl::max(x, y)) - unsigned(sycl::min(x, y)) + z)
DPCXX_INTEGER(unsigned, usad, (unsigned x, unsigned y, unsigned z),
              sycl::max(x, y) - sycl::min(x, y) + z)
DPCXX_INTEGER(unsigned, umax, (unsigned x, unsigned y), sycl::max(x, y))
DPCXX_INTEGER(unsigned, umin, (unsigned x, unsigned y), sycl::min(x, y))
DPCXX_INTEGER(long long, llmax, (long long x, long long y), sycl::max(x, y))
DPCXX_INTEGER(long long, llmin, (long long x, long long y), sycl::min(x, y))
DPCXX_INTEGER(unsigned long long, ullmax, (unsigned long long x, unsigned long long y),
              sycl::max(x, y))
DPCXX_INTEGER(unsigned long long, ullmin, (unsigned long long x, unsigned long long y),
              sycl::min(x, y))
#ifdef __clang__
DPCXX_INTEGER(unsigned, brev, (unsigned x), __builtin_bitreverse32(x))
DPCXX_INTEGER(unsigned long long, brevll, (unsigned long long x), __builtin_bitreverse64(x))
#endif

/// Each hexadecimal digit of `selector` picks one of the eight bytes of `low` and `high`.
template <typename = unsigned> unsigned byte_perm(unsigned low, unsigned high, unsigned selector) {
  const uint64_t bytes = uint64_t(high) << 32 | low;
  unsigned result = 0;
  for (int i = 0; i < 4; ++i)
    result |= unsigned(uint8_t(bytes >> 8 * (selector >> 4 * i & 7))) << 8 * i;
  return result;
}

// The result of a lane is an expression of `a`, `b` and the lane's type `L`.
#define DPCXX_LANES(Lane, x, y, ...)                                                               \
  sycl::detail::by_lanes<Lane>(x, y, [](int a, [[maybe_unused]] int b) {                           \
    using L [[maybe_unused]] = Lane;                                                               \
    return __VA_ARGS__;                                                                            \
  })
#define DPCXX_UNARY(name, ...)                                                                     \
  DPCXX_INTEGER(unsigned, name##2, (unsigned x), DPCXX_LANES(int16_t, x, 0, __VA_ARGS__))          \
  DPCXX_INTEGER(unsigned, name##4, (unsigned x), DPCXX_LANES(int8_t, x, 0, __VA_ARGS__))
#define DPCXX_BINARY(name, sign, ...)                                                              \
  DPCXX_INTEGER(unsigned, name##2, (unsigned x, unsigned y),                                       \
                DPCXX_LANES(sign##16_t, x, y, __VA_ARGS__))                                        \
  DPCXX_INTEGER(unsigned, name##4, (unsigned x, unsigned y),                                       \
                DPCXX_LANES(sign##8_t, x, y, __VA_ARGS__))
#define DPCXX_EITHER_SIGN(name, suffix, ...)                                                       \
  DPCXX_BINARY(name##s##suffix, int, __VA_ARGS__) DPCXX_BINARY(name##u##suffix, uint, __VA_ARGS__)
#define DPCXX_ORDER(name, op)                                                                      \
  DPCXX_EITHER_SIGN(vcmp##name, , -int(a op b)) DPCXX_EITHER_SIGN(vset##name, , int(a op b))

DPCXX_UNARY(vabs, a < 0 ? -a : a)
DPCXX_UNARY(vabsss, sycl::detail::saturate_to<L>(a < 0 ? -a : a))
DPCXX_UNARY(vneg, -a)
DPCXX_UNARY(vnegss, sycl::detail::saturate_to<L>(-a))
DPCXX_BINARY(vadd, uint, a + b)
DPCXX_BINARY(vsub, uint, a - b)
DPCXX_BINARY(vhaddu, uint, (a + b) / 2)
DPCXX_BINARY(vcmpeq, uint, -int(a == b))
DPCXX_BINARY(vcmpne, uint, -int(a != b))
DPCXX_BINARY(vseteq, uint, int(a == b))
DPCXX_BINARY(vsetne, uint, int(a != b))
DPCXX_EITHER_SIGN(vadd, s, sycl::detail::saturate_to<L>(a + b))
DPCXX_EITHER_SIGN(vsub, s, sycl::detail::saturate_to<L>(a - b))
DPCXX_EITHER_SIGN(vabsdiff, , a < b ? b - a : a - b)
DPCXX_EITHER_SIGN(vavg, , (a + b + (a + b >= 0)) >> 1)
DPCXX_EITHER_SIGN(vmax, , a < b ? b : a)
DPCXX_EITHER_SIGN(vmin, , a < b ? a : b)
DPCXX_ORDER(lt, <)
DPCXX_ORDER(le, <=)
DPCXX_ORDER(gt, >)
DPCXX_ORDER(ge, >=)
DPCXX_INTEGER(unsigned, vsads2, (unsigned x, unsigned y),
              sycl::detail::sum_of_lanes<uint16_t>(vabsdiffs2(x, y)))
DPCXX_INTEGER(unsigned, vsadu2, (unsigned x, unsigned y),
              sycl::detail::sum_of_lanes<uint16_t>(vabsdiffu2(x, y)))
DPCXX_INTEGER(unsigned, vsads4, (unsigned x, unsigned y),
              sycl::detail::sum_of_lanes<uint8_t>(vabsdiffs4(x, y)))
DPCXX_INTEGER(unsigned, vsadu4, (unsigned x, unsigned y),
              sycl::detail::sum_of_lanes<uint8_t>(vabsdiffu4(x, y)))

// The steps of dynamic programming. `relu` makes a negative lane 0, and `vib…` also says where the
// result is the first operand.
#define DPCXX_PICK(...) sycl::detail::extreme_lanes<__VA_ARGS__>
#define DPCXX_OF_THREE(name, larger, suffix, Lane, T)                                              \
  DPCXX_INTEGER(T, vi##name##3_##suffix, (T x, T y, T z),                                          \
                DPCXX_PICK(Lane, larger)(DPCXX_PICK(Lane, larger)(x, y), z))                       \
  DPCXX_INTEGER(T, viadd##name##_##suffix, (T x, T y, T z),                                        \
                DPCXX_PICK(Lane, larger)(sycl::detail::add_lanes<Lane>(x, y), z))
#define DPCXX_RELU(name, larger, suffix, Lane, T)                                                  \
  DPCXX_INTEGER(T, vi##name##_##suffix##_relu, (T x, T y),                                         \
                DPCXX_PICK(Lane, true)(DPCXX_PICK(Lane, larger)(x, y), 0))                         \
  DPCXX_INTEGER(T, vi##name##3_##suffix##_relu, (T x, T y, T z),                                   \
                DPCXX_PICK(Lane, true)(vi##name##3_##suffix(x, y, z), 0))                          \
  DPCXX_INTEGER(T, viadd##name##_##suffix##_relu, (T x, T y, T z),                                 \
                DPCXX_PICK(Lane, true)(viadd##name##_##suffix(x, y, z), 0))
#define DPCXX_OF_WORD(name, larger, suffix, T)                                                     \
  DPCXX_OF_THREE(name, larger, suffix, T, T)                                                       \
  template <typename = T> T vib##name##_##suffix(T x, T y, bool *is_first) {                       \
    *is_first = (larger) ? x >= y : x <= y;                                                        \
    return *is_first ? x : y;                                                                      \
  }
#define DPCXX_OF_PAIR(name, larger, suffix, Lane)                                                  \
  DPCXX_OF_THREE(name, larger, suffix, Lane, unsigned)                                             \
  template <typename = unsigned>                                                                   \
  unsigned vib##name##_##suffix(unsigned x, unsigned y, bool *high_is_first, bool *low_is_first) { \
    const unsigned result = DPCXX_PICK(Lane, larger)(x, y);                                        \
    *high_is_first = (result ^ x) >> 16 == 0;                                                      \
    *low_is_first = uint16_t(result ^ x) == 0;                                                     \
    return result;                                                                                 \
  }
#define DPCXX_EXTREMES(name, larger)                                                               \
  DPCXX_OF_WORD(name, larger, s32, int)                                                            \
  DPCXX_OF_WORD(name, larger, u32, unsigned)                                                       \
  DPCXX_OF_PAIR(name, larger, s16x2, int16_t)                                                      \
  DPCXX_OF_PAIR(name, larger, u16x2, uint16_t)                                                     \
  DPCXX_RELU(name, larger, s32, int, int)                                                          \
  DPCXX_RELU(name, larger, s16x2, int16_t, unsigned)
DPCXX_EXTREMES(max, true)
DPCXX_EXTREMES(min, false)
#undef DPCXX_EXTREMES
#undef DPCXX_OF_PAIR
#undef DPCXX_OF_WORD
#undef DPCXX_RELU
#undef DPCXX_OF_THREE
#undef DPCXX_PICK
#undef DPCXX_ORDER
#undef DPCXX_EITHER_SIGN
#undef DPCXX_BINARY
#undef DPCXX_UNARY
#undef DPCXX_LANES
#undef DPCXX_INTEGER

} // namespace sycl::ext::intel::math
