#define SYCL_SIMPLE_SWIZZLES
#include "tests/support/kernel_checks.hpp"

#include <sycl/sycl.hpp>

#include <algorithm>
#include <climits>
#include <cmath>
#include <limits>

using namespace dpcxx::test;

// Both directives at once, as many programs have them.
using namespace std;
using namespace sycl;

namespace {

static_assert(sizeof(float3) == 16 && alignof(float3) == 16 && alignof(double16) == 64);
static_assert(sizeof(mfloat3) == 12 && sizeof(half2) == 4 && is_trivially_copyable_v<int4>);
static_assert(is_same_v<decltype(sqrt(1.0f)), float> && is_same_v<decltype(sqrt(2)), double>);
static_assert(is_same_v<decltype(min(1, 2)), const int &> && is_same_v<decltype(abs(-1)), int>);
static_assert(is_same_v<decltype(sycl::pow(1.0f, 2)), float>);
static_assert(is_same_v<decltype(sycl::max(1, 2L)), long>);
static_assert(is_same_v<decltype(half() * 2), half> && is_same_v<decltype(half() * 2.0f), float>);
static_assert(is_same_v<decltype(double2() < 1), long2> && is_same_v<decltype(!mint2()), mbool2>);
static_assert(numeric_limits<half>::max() == 65504 && numeric_limits<half>::min() == 0x1p-14f);
static_assert(numeric_limits<half>::epsilon() == 0x1p-10f && numeric_limits<half>::digits10 == 3);
static_assert(known_identity_v<sycl::maximum<>, half> == -numeric_limits<float>::infinity());
static_assert(known_identity_v<sycl::bit_and<>, uchar2>[1] == 255);

namespace with_own_functions {
using sycl::min, sycl::clamp; // NOLINT(misc-unused-using-decls): they must lose the calls below.
constexpr int min(int a, int b) { return a < b ? a : b; }
template <typename T> constexpr T clamp(T, T, T high) { return high; }
static_assert(min(-1, size_t(2)) == -1 && clamp<half>(half(5), 0, 1) == 1);
} // namespace with_own_functions

template <typename T> struct Implicit {
  operator T() const { return value; }
  T value;
};
static_assert(is_same_v<decltype(sycl::ldexp(Implicit<half>(), Implicit<int>())), half>);
static_assert(is_same_v<decltype(sycl::nan(Implicit<uint16_t>())), half>);
static_assert((half2(1, 2) + half2(3, 4))[1] == 6 && is_same_v<sycl::cl_half4, half4>);
static_assert(!is_move_constructible_v<specialization_id<int>>);

template <typename A, typename B> bool same(const A &a, const B &b) { return sycl::all(a == b); }

void checkVectors(Verdicts *verdicts) {
  const int one = verdicts->one;
  int4 v(one, int2(2, 3), 4);
  EXPECT(v.x() == 1 && v.g() == 2 && v.s2() == 3 && v[3] == 4);
  EXPECT(same(v * 2 - int4(one), int4(1, 3, 5, 7)) && same(12 / v % 5, int4(2, 1, 4, 3)));
  EXPECT(same(v > 2, int4(0, 0, -1, -1)) && same(!(v & 1), int4(0, -1, 0, -1)));
  EXPECT(same(v.wzyx() + v, 5) && same(v.hi().yx(), int2(4, 3)) && same(v.odd(), v.ga()));
  v.xy() = v.yx();
  v.swizzle<3, 2>() *= int2(10, 100);
  EXPECT(same(v++, int4(2, 1, 300, 40)) && same(-(v << 1), int4(-6, -4, -602, -82)));
  EXPECT(v.swizzle<elem::y>() + 1 == 3);
  EXPECT(same(int8(v, v.lo(), 7, 8).hi(), int4(3, 2, 7, 8)));

  float numbers[6] = {0, 1, 2, 3, 4, 5};
  float3 point;
  point.load(one, numbers);
  (point + 0.5f).store(0, private_ptr<float>(numbers));
  EXPECT(numbers[0] == 3.5f && numbers[2] == 5.5f && numbers[3] == 3);
  EXPECT(same(float2(one, -2).as<uint2>(), uint2(0x3f800000, 0xc0000000)));

  marray<short, 5> m(mshort2(one, 2), 3, 4, 5);
  m += m * 2;
  EXPECT(m[4] == 15 && sycl::any(m == 9) && !sycl::all(m > 3) && sycl::max(m, 7)[1] == 7);
}

void checkConversions(Verdicts *verdicts) {
  using mode = rounding_mode;
  const int one = verdicts->one;
  const float4 x = float4(2.5f, -2.5f, 3.5f, -0.1f) * one;
  EXPECT(same(x.convert<int, mode::rtz>(), int4(2, -2, 3, 0)));
  EXPECT(same(x.convert<int>(), int4(2, -2, 4, 0)));
  EXPECT(same(x.convert<short, mode::rtp>(), short4(3, -2, 4, 0)));
  EXPECT(same(x.convert<long, mode::rtn>(), long4(2, -3, 3, -1)));
  const int2 odd(INT_MAX * one, -16777217);
  EXPECT(same(odd.convert<float, mode::rtz>(), float2(0x1.fffffep30f, -0x1p24f)));
  EXPECT(same(odd.convert<float, mode::rtn>(), float2(0x1.fffffep30f, -0x1.000002p24f)));
  EXPECT(same(odd.convert<half, mode::rtz>(), half2(65504, -65504)));
  EXPECT(
      same(float2(1e-10f, 1.0001f * one).convert<half, mode::rtp>(), half2(0x1p-24f, 0x1.004p0f)));

  EXPECT(half(2049 * one) == 2048 && half(2051 * one) == 2052 && half(65519 * one) == 65504);
  EXPECT(sycl::isinf(half(65520 * one)) && sycl::isnan(half(NAN * one)));
  EXPECT(half(0x1p-25f * one) == 0 && half(0x1.8p-24f * one) == 0x1p-23f);
  half h = 1.5f * one;
  h *= h;
  EXPECT(h++ == 2.25f && -h / 2 == -1.625f && sycl::sqrt(half2(4, h - 1))[1] == 1.5f);
  // In float, and rounded once, it would be 0x1.2f8p-4.
  EXPECT(sycl::smoothstep(half(0), half(3), half(0.5f * one)) == 0x1.2f4p-4f);
  EXPECT(sycl::nextafter(half(one), half(2)) == 0x1.004p0f &&
         !sycl::isnormal(half(0x1p-15f * one)));
  const half4 halves(2048 * one, 1.5f, -0x1p-24f, 65504);
  EXPECT(same(halves * 2 - halves.wzyx(), half4(-61408, 3, -1.5f, INFINITY)));
  EXPECT(same(mhalf2(2048 * one, 2050) + 1, mhalf2(2048, 2052)));
  EXPECT(sycl::fmin(Implicit<half>{h}, Implicit<half>{2}) == 2);
  EXPECT(sycl::isnan(sycl::nan(Implicit<uint16_t>{1})) &&
         upsample(Implicit<uint8_t>{1}, Implicit<uint8_t>{2}) == 258);
  using ext::oneapi::bfloat16;
  const bfloat16 b = 257.0f * one;
  EXPECT(b == 256 && b + 3 == 260 && ext::oneapi::experimental::fma(b, b, b) == 65536);
}

void checkIntegers(Verdicts *verdicts) {
  const int one = verdicts->one;
  const auto tiny = static_cast<int8_t>(100 * one);
  const long most = LONG_MAX * one;
  EXPECT(add_sat(tiny, tiny) == 127 && sub_sat(int8_t(-tiny), tiny) == -128);
  EXPECT(sub_sat(1U * one, 2U) == 0 && add_sat(UINT_MAX * one, 2U) == UINT_MAX);
  EXPECT(hadd(most, most - 1) == most - 1 && rhadd(most, most - 1) == most);
  EXPECT(clz(tiny) == 1 && ctz(one - 1) == 32 && popcount(int8_t(-one)) == 8 && clz(most) == 1);
  EXPECT(mul_hi(most, -6L) == -3 && mul_hi(ULONG_MAX * one, ULONG_MAX) == ULONG_MAX - 1);
  EXPECT(mad_sat(most, -2L, 5L) == LONG_MIN && mad_sat(most, 1L, -5L) == most - 5);
  EXPECT(mad_sat(tiny, tiny, tiny) == 127 && mad_hi(one << 30, 8, 1) == 3);
  EXPECT(rotate(0x80000001U * one, 33U) == 3 && rotate(tiny, int8_t(-2)) == 25);
  EXPECT(upsample(int8_t(-one), uint8_t(2)) == -254 && mad24(one, -3, 4) == 1);
  EXPECT(same(sycl::abs(int2(-one, 2)), int2(1, 2)) && abs_diff(3U * one, 10U) == 7);
  EXPECT(same(sycl::clamp(int3(-5, one, 9), 0, 4), int3(0, 1, 4)) && max(one, 2) == 2);
}

void checkSpecialValues(Verdicts *verdicts) {
  const auto one = static_cast<float>(verdicts->one);
  float2 whole;
  int exponent = 0;
  EXPECT(same(fract(float2(-1.25f, -1e-20f) * one, &whole), float2(0.75f, 0x1.fffffep-1f)));
  EXPECT(same(whole, float2(-2, -1)) && sycl::modf(-2.5f * one, &whole.x()) == -0.5f);
  EXPECT(sycl::frexp(24 * one, private_ptr<int>(&exponent)) == 0.75f && exponent == 5);
  EXPECT(sycl::remquo(11 * one, 3, &exponent) == -1 && exponent == 4);
  EXPECT(sycl::lgamma_r(-0.5f * one, &exponent) > 1 && exponent == -1);
  EXPECT(same(sycl::ilogb(sycl::ldexp(float2(one), int2(3, -4))), int2(3, -4)));
  EXPECT(sycl::isnan(powr(-one, 2.0f)) && sycl::isnan(rootn(-one, 2)) &&
         sycl::isnan(sycl::nan(5U)));
  EXPECT(pown(-one, 16777217) == -1 && sinpi(1e9f * one) == 0 && cospi(2.5f * one) == 0);
  EXPECT(maxmag(-3 * one, 2) == -3 && sign(-3 * one) == -1 && mix(one, 3, 0.25f) == 1.5f);
  EXPECT(same(step(2, float2(one, 2)), float2(0, 1)) && smoothstep(0, 2, one) == 0.5f);

  EXPECT(dot(float3(one, 2, 3), float3(4, 5, 6)) == 32);
  EXPECT(same(cross(float4(one, 0, 0, 9), float4(0, 1, 0, 9)), float4(0, 0, 1, 0)));
  EXPECT(fabs(length(float2(3e30f, 4e30f) * one) - 5e30f) < 1e25f);
  EXPECT(distance(normalize(float2(3e-30f, 4e-30f) * one), float2(0.6f, 0.8f)) < 1e-6f);
  EXPECT(fast_distance(fast_normalize(mfloat2(0, 2 * one)), mfloat2(0, 1)) < 1e-3f);

  EXPECT(same(sycl::isnan(float2(one, NAN)), int2(0, -1)) && sycl::signbit(mfloat2(-one))[1]);
  EXPECT(same(select(float2(one), float2(2), int2(1, -1)), float2(1, 2)) && select(1, 2, one) == 2);
  EXPECT(bitselect(one, -3.0f, -0.0f) == -1 && sycl::isunordered(one, NAN));
}

/// Only the sign changes, even of a NaN. Each result has an operand that the optimiser cannot see.
template <typename T, typename Bits> void checkSignBits(Verdicts *verdicts) {
  constexpr Bits Sign = ~(~Bits(0) >> 1), NaN = ~Sign - 4;
  volatile T positive = sycl::bit_cast<T>(NaN), negative = sycl::bit_cast<T>(NaN | Sign);
  const auto has = [](T x, Bits bits) {
    volatile T stored = x;
    return sycl::bit_cast<Bits>(T(stored)) == bits;
  };
  EXPECT(has(-positive, NaN | Sign) && has(-negative, NaN) && has(sycl::fabs(T(negative)), NaN));
  EXPECT(has(sycl::bit_cast<T>(sycl::bit_cast<Bits>(T(negative)) ^ Sign), NaN));
  EXPECT(has(sycl::copysign(T(0), -positive), Sign) && has(sycl::copysign(T(0), -negative), 0));
}

void checkAll(Verdicts *verdicts) {
  checkVectors(verdicts);
  checkConversions(verdicts);
  checkIntegers(verdicts);
  checkSpecialValues(verdicts);
  checkSignBits<float, uint32_t>(verdicts);
  checkSignBits<double, uint64_t>(verdicts);
}

} // namespace

TEST_CASE("vectors, conversions and built-in functions give exact results") {
  checkOnHostAndDevice<checkAll>();
}

TEST_CASE("built-in functions take the specification's explicit template arguments") {
  const sycl::float2 x(0.25F, 2);
  CHECK(sycl::all(sycl::step<sycl::float2>(1.0F, x) == sycl::float2(0, 1)));
  CHECK(sycl::all(sycl::smoothstep<sycl::float2>(0.0F, 0.5F, x) == sycl::float2(0.5F, 1)));
  float whole = 0;
  int bits = 0;
  CHECK(sycl::fract<float *>(2.25F, &whole) == 0.25F);
  CHECK(whole == 2);
  CHECK(sycl::remquo<int *>(7.0, 3.0, &bits) == 1);
  CHECK(bits == 2);
}

TEST_CASE("half converts as the compiler's own type does") {
  int differences = 0;
  for (uint32_t bits = 0; bits < 0x7c00; ++bits) {
    const auto exact = static_cast<float>(sycl::bit_cast<_Float16>(static_cast<uint16_t>(bits)));
    differences += sycl::bit_cast<half>(static_cast<uint16_t>(bits)) != exact;
    const float next = sycl::bit_cast<half>(static_cast<uint16_t>(bits + 1));
    const float tie = (exact + next) / 2;
    for (const float x : {exact, -tie, nextafterf(tie, 0), nextafterf(tie, next)})
      differences += sycl::bit_cast<uint16_t>(half(x)) != sycl::bit_cast<uint16_t>(_Float16(x));
  }
  CHECK(differences == 0);
}
