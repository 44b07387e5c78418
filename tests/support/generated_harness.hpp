// What the kernels of kernel_generator.hpp call, and the code that runs each on a device and on
// the host. A kernel changes a work-item's `State` in two phases.
#pragma once

#include <sycl/sycl.hpp>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <type_traits>
#include <vector>

using u8 = unsigned char;
using i8 = signed char;
using u16 = unsigned short;
using i16 = short;
using u32 = unsigned;
using i32 = int;
using u64 = unsigned long;
using i64 = long;
using u128 = unsigned __int128;
using i128 = __int128;
using f32 = float;
using f64 = double;

struct Pair {
  u8 small;
  f32 real;
  i64 large;
};

struct Input {
  const u32 *data;
  u32 words[8];
  Pair pair;
  u32 rounds;
};

struct State {
  u8 u8_;
  i8 i8_;
  u16 u16_;
  i16 i16_;
  u32 u32_;
  i32 i32_;
  u64 u64_;
  i64 i64_;
  u128 u128_;
  i128 i128_;
  f32 f32_;
  f64 f64_;
  bool flag;
  struct [[gnu::packed]] {
    int narrow : 5;
    u64 wide : 43;
  } bits;
  u32 words[8];
  Pair pairs[3];
};

inline constexpr u32 Table[8] = {2, 3, 5, 7, 0x80000000, 0xFFFFFFFF, 65537, 0};
inline constexpr u32 OtherTable[9] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 9};
inline constexpr const u32 *Rows[2] = {Table, OtherTable + 1};

template <typename T>
using Unsigned = typename std::conditional_t<sizeof(T) == 16, std::common_type<u128>,
                                             std::make_unsigned<T>>::type;
/// As an unsigned type that is not promoted, in which arithmetic wraps.
template <typename T> auto wrap(T x) { return Unsigned<T>(x) + 0u; }
template <typename T> T divide(T x, T y) { return y == 0 || y == T(-1) ? x : T(x / y); }
template <typename T> T modulo(T x, T y) { return y == 0 || y == T(-1) ? x : T(x % y); }
template <typename T> T magnitude(T x) { return x < T(0) ? T(-wrap(x)) : x; }
template <typename T> int order(T x, T y) { return x < y ? -1 : x > y; }

template <typename T> T rotate(T x, u8 by) {
  constexpr unsigned Width = 8 * sizeof(T);
  return T(wrap(x) << by % Width | wrap(x) >> -unsigned(by) % Width);
}

template <typename T> T checkedAdd(T x, T y) { return __builtin_add_overflow(x, y, &y) ? x : y; }
template <typename T> T checkedSubtract(T x, T y) {
  return __builtin_sub_overflow(x, y, &y) ? x : y;
}
template <typename T> T checkedMultiply(T x, T y) {
  return __builtin_mul_overflow(x, y, &y) ? x : y;
}
template <typename T> T saturatingAdd(T x, T y) {
  return __builtin_elementwise_add_sat(x, __builtin_elementwise_sub_sat(y, T(x >> 3)));
}

template <typename T> int countBits(T x) {
  const Unsigned<T> bits = x;
  return __builtin_popcountg(bits) + 3 * __builtin_clzg(bits, 5) + 7 * __builtin_ctzg(bits, 9);
}

template <int Width> u64 oddWidth(u64 x, u64 y) {
  using Odd = unsigned _BitInt(Width);
  return u64(_BitInt(Width)(Odd(x) * Odd(y) + Odd(y)) >> 9);
}

inline u64 shuffleBytes(u64 x, u8 lane) {
  using Bytes = u8 __attribute__((ext_vector_type(8)));
  Bytes bytes = __builtin_bit_cast(Bytes, x);
  bytes = bytes.s75316420 * bytes + lane;
  return __builtin_bit_cast(u64, bytes) + bytes[lane % 8] + __builtin_reduce_max(bytes);
}

/// The optimiser replaces this loop by a formula in 65 bits.
inline u64 sumBelow(u64 count) {
  u64 sum = 0;
  for (u64 i = 0; i < count; ++i)
    sum += i * i;
  return sum;
}

/// Keeps numbers finite and in the range of `int`.
template <typename T> T tame(T x) { return std::fabs(x) < T(1e6) ? x : T(1.5); }

template <typename T> T takeApart(T x) {
  int exponent = 0;
  T whole = 0;
  const T sum = std::frexp(x, &exponent) + std::modf(x, &whole);
  return tame(sum + whole + T(exponent));
}

inline u64 mix(u64 x) { return (x ^ x >> 29) * 0x9E3779B97F4A7C15 + 1; }

inline State startOf(u64 id) {
  State s = {};
  const u64 a = mix(mix(id)), b = id % 3 == 0 ? id : id % 3 == 1 ? -id : mix(a);
  s.u8_ = u8(a >> 8), s.i8_ = i8(b), s.u16_ = u16(a >> 16), s.i16_ = i16(b);
  s.u32_ = u32(a >> 32), s.i32_ = i32(b), s.u64_ = a, s.i64_ = i64(b);
  s.u128_ = u128(b) << 64 | a, s.i128_ = i128(i64(b)) * i32(a);
  s.f32_ = f32(i16(a)) * 0.125f, s.f64_ = f64(i8(b)) * 0.3, s.flag = a >> 63;
  s.words[id % 8] = u32(b);
  s.pairs[id % 3] = {u8(a), 0.25f, i64(a)};
  return s;
}

inline u64 digestOf(const State &s) {
  u64 digest = 0;
  const auto add = [&](auto... values) { ((digest = mix(digest + u64(values))), ...); };
  add(s.u8_, s.i8_, s.u16_, s.i16_, s.u32_, s.i32_, s.u64_, s.i64_, s.flag, s.bits.narrow,
      s.bits.wide);
  add(s.u128_, s.u128_ >> 64, s.i128_, s.i128_ >> 64);
  add(__builtin_bit_cast(u32, s.f32_), __builtin_bit_cast(u64, s.f64_));
  for (const u32 word : s.words)
    add(word);
  for (const Pair &pair : s.pairs)
    add(pair.small, __builtin_bit_cast(u32, pair.real), pair.large);
  return digest;
}

constexpr size_t Items = 32, GroupSize = 8;

/// How often a group exchanges values through local memory between the phases. The shapes are
/// a plain range, a loop of barriers, and barriers that only some groups reach.
template <typename Kernel> u32 exchangesOf(const Input &in, size_t group) {
  return Kernel::shape == 0 ? 0 : Kernel::shape == 1 ? in.rounds : group % 2;
}

inline size_t partnerOf(size_t item, u32 round) { return (item * 3 + round + 1) % GroupSize; }

template <typename Kernel> std::vector<u64> runOnHost(const Input &in) {
  std::vector<u64> digests;
  for (size_t group = 0; group < Items / GroupSize; ++group) {
    State states[GroupSize];
    for (size_t i = 0; i < GroupSize; ++i)
      Kernel::first(states[i] = startOf(group * GroupSize + i), in);
    const u32 exchanges = exchangesOf<Kernel>(in, group);
    for (u32 round = 0; round < std::max(exchanges, 1u); ++round) {
      for (size_t i = 0; i < GroupSize && exchanges != 0; ++i)
        states[i].u64_ += states[partnerOf(i, round)].u32_;
      for (State &state : states)
        Kernel::second(state, in);
    }
    for (const State &state : states)
      digests.push_back(digestOf(state));
  }
  return digests;
}

template <typename Kernel> void runOnDevice(sycl::queue &queue, const Input &in, u64 *digests) {
  queue.submit([&](sycl::handler &handler) {
    if constexpr (Kernel::shape == 0) {
      handler.parallel_for(sycl::range(Items), [=](sycl::id<1> id) {
        State state = startOf(id);
        Kernel::first(state, in);
        Kernel::second(state, in);
        digests[id] = digestOf(state);
      });
    } else {
      const sycl::local_accessor<u32> shared(GroupSize, handler);
      handler.parallel_for(sycl::nd_range<1>(Items, GroupSize), [=](sycl::nd_item<1> item) {
        State state = startOf(item.get_global_id(0));
        Kernel::first(state, in);
        const u32 exchanges = exchangesOf<Kernel>(in, item.get_group(0));
        for (u32 round = 0; round < std::max(exchanges, 1u); ++round) {
          if (exchanges != 0) {
            shared[item.get_local_id(0)] = state.u32_;
            sycl::group_barrier(item.get_group());
            state.u64_ += shared[partnerOf(item.get_local_id(0), round)];
            sycl::group_barrier(item.get_group());
          }
          Kernel::second(state, in);
        }
        digests[item.get_global_id(0)] = digestOf(state);
      });
    }
  });
  queue.wait();
}

/// Prints one line for each kernel.
template <typename... Kernels> void checkAll() {
  sycl::queue queue;
  u32 *data = sycl::malloc_shared<u32>(8, queue);
  u64 *digests = sycl::malloc_shared<u64>(Items, queue);
  std::generate_n(data, 8, [word = u64(7)]() mutable { return u32((word = mix(word)) >> 32); });
  const Input in = {
      data, {9, 8, 7, 0xFFFFFFFE, 0, 1 << 20, 3, 255}, {200, -2.75f, -1234567890123}, 3};
  const auto report = [&](int seed, const std::vector<u64> &expected) {
    const bool agrees = std::equal(expected.begin(), expected.end(), digests);
    std::printf("seed %d %s\n", seed, agrees ? "agrees" : "DIFFERS");
    std::fflush(stdout);
  };
  ((runOnDevice<Kernels>(queue, in, digests), report(Kernels::seed, runOnHost<Kernels>(in))), ...);
  sycl::free(data, queue);
  sycl::free(digests, queue);
}
