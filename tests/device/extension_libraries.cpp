// The extensions that are libraries of algorithms and of math.
// The first header must bring all that it needs.
// clang-format off
#include <sycl/ext/intel/math.hpp>
// clang-format on
#include "tests/support/kernel_checks.hpp"

#include <sycl/ext/oneapi/experimental/complex/complex.hpp>
#include <sycl/ext/oneapi/experimental/group_load_store.hpp>
#include <sycl/ext/oneapi/experimental/group_sort.hpp>

#include <cfenv>
#include <random>

using namespace dpcxx::test;
namespace syclex = sycl::ext::oneapi::experimental;
namespace imf = sycl::ext::intel::math;

/// Clang warns about libstdc++ 12's `std::stable_sort`.
template <typename Compare> static void sortStably(std::vector<int> &all, Compare isLess) {
  for (auto next = all.begin(); next != all.end(); ++next)
    std::rotate(std::upper_bound(all.begin(), next, *next, isLess), next, next + 1);
}

TEST_CASE("groups sort stably, and load and store in either placement") {
  constexpr size_t Items = 20, PerItem = 3, Count = Items * PerItem, Joint = 133;
  using PairSorter =
      syclex::radix_sorters::group_key_value_sorter<float, int, syclex::sorting_order::descending,
                                                    PerItem>;
  sycl::queue queue;
  const auto keys = sharedArray<float>(queue, Count);
  const auto origins = sharedArray<int>(queue, Count), joint = sharedArray<int>(queue, Joint);
  std::mt19937 random(20);
  std::generate_n(keys.get(), Count, [&] { return float(random() % 9) - 4; });
  std::generate_n(joint.get(), Joint, [&] { return int(random() % 1000); });
  const std::vector<float> unsorted(keys.get(), keys.get() + Count);
  std::vector<int> byKey(Count), byLastDigit(joint.get(), joint.get() + Joint);
  std::iota(byKey.begin(), byKey.end(), 0);
  std::copy(byKey.begin(), byKey.end(), origins.get());
  const auto lastDigit = [](int a, int b) { return a % 10 < b % 10; };
  sortStably(byKey, [&](int a, int b) { return unsorted[a] > unsorted[b]; });
  sortStably(byLastDigit, lastDigit);

  collectVerdicts(queue, [&](Verdicts *verdicts) {
    queue.submit([&](sycl::handler &handler) {
      const sycl::local_accessor<std::byte> memory(
          PairSorter::memory_required(sycl::memory_scope::work_group, Items), handler);
      handler.parallel_for(sycl::nd_range<1>(Items, Items), [=, keys = keys.get(),
                                                             origins = origins.get(),
                                                             joint = joint.get()](
                                                                sycl::nd_item<1> item) {
        const sycl::group<1> group = item.get_group();
        const int id = int(item.get_local_id(0));
        const sycl::span scratch(&memory[0], memory.size());
        const syclex::properties striped(syclex::data_placement_striped);
        float ownKeys[PerItem];
        sycl::int3 ownOrigins;
        syclex::group_load(group, keys, sycl::span(ownKeys));
        syclex::group_load(group, origins, ownOrigins);
        EXPECT(ownOrigins[2] == 3 * id + 2);
        syclex::sort_key_value_over_group(
            group, sycl::span(ownKeys), sycl::span<int, PerItem>(&ownOrigins[0], PerItem),
            PairSorter(scratch),
            syclex::properties(
                syclex::output_data_placement<syclex::group_algorithm_data_placement::striped>));
        syclex::group_store(group, ownOrigins, origins, striped);

        const syclex::group_with_scratchpad helper(group, scratch);
        syclex::joint_sort(helper, joint, joint + Joint, lastDigit);
        EXPECT(syclex::sort_over_group(helper, id * 7 % int(Items)) == id);
      });
    });
  });
  CHECK(std::vector(origins.get(), origins.get() + Count) == byKey);
  CHECK(std::vector(joint.get(), joint.get() + Joint) == byLastDigit);
}

static void checkComplexAndBits(Verdicts *verdicts) {
  const int one = verdicts->one;
  const auto unit = float(one);
  using Complex = syclex::complex<float>;
  Complex z(3 * unit, 4);
  EXPECT(z * syclex::conj(z) + syclex::abs(z) == Complex(30) && 2.0f * z != z);
  EXPECT(syclex::abs(syclex::pow(syclex::sqrt(z), 2.0f) - z) < 1e-4f);
  z /= Complex(0, 1);
  EXPECT(std::complex<float>(z) == std::complex<float>(4, -3));
  EXPECT(syclex::norm(syclex::complex<sycl::half>(z) - sycl::half(1)) == 18);
  const sycl::marray<Complex, 2> pair(z, Complex(0, unit));
  EXPECT(syclex::imag(pair * pair + z)[0] == -27 && syclex::abs(-pair)[0] == 5 && (pair != z)[1]);
  EXPECT(syclex::abs(syclex::pow(pair, 2.0f) - syclex::pow(pair, Complex(2)))[0] < 1e-4f);
  EXPECT(syclex::abs(syclex::polar(syclex::abs(pair), syclex::arg(pair)) - pair)[0] < 1e-4f);

  const sycl::half nan = std::numeric_limits<sycl::half>::quiet_NaN(), h = unit;
  const sycl::half2 mixed(-3 * h, nan), small(h / 4, 2 * h);
  EXPECT(imf::hadd(h, h) == 2 && imf::hadd(one, 4) == 2 && imf::hmul2(small, small)[1] == 4);
  EXPECT(imf::hbeq2(imf::hadd2_sat(mixed, small), sycl::half2(0)) && imf::hfma_sat(h, h, h) == 1);
  EXPECT(!imf::hne(nan, h) && imf::hneu(nan, h) && imf::hlt2(mixed, small)[0] == 1);
  EXPECT(imf::hbltu2(mixed, small) && !imf::hblt2(mixed, small));
  EXPECT(imf::hmin2(mixed, small)[1] == 2 && imf::hisnan(imf::hmax2_nan(mixed, small)[1]));
  EXPECT(sycl::signbit(imf::hmin(0 * h, -(0 * h))) && imf::hfma2_relu(mixed, small, small)[0] == 0);
  EXPECT(imf::hbeq2(imf::hcmadd(small, small, small), sycl::half2(-3.6875f, 3)));

  EXPECT(imf::float2int_rd(-1.5f * unit) == -2 && imf::float2int_rn(2.5f * unit) == 2);
  EXPECT(imf::float2int_rz(3e9f * unit) == INT_MAX && imf::float2uint_ru(-5 * unit) == 0);
  EXPECT(imf::int2float_ru(16777216 + one) == 16777218.0f && imf::float_as_int(unit) == 0x3F800000);
  EXPECT(float(imf::float2bfloat16_rd(-1.001f * unit)) == -1.0078125f);
  EXPECT(float(imf::int2bfloat16_rz(259 * one)) == 258 && imf::half2short_ru(0.25f * unit) == 1);
  EXPECT(imf::brev(3U * one) == 0xC0000000 && imf::ffs(8 * one) == 4 && imf::sad(-3, one, 2) == 6);
  EXPECT(imf::byte_perm(0x33221100U * one, 0x77665544, 0x7043) == 0x77004433);
  EXPECT(imf::vaddss4(0x7F80017FU * one, 0x01FF0280) == 0x7F8003FF);
  EXPECT(imf::vcmpltu2(0x0001FFFFU * one, 0x00020001) == 0xFFFF0000 &&
         imf::vsadu4(0xFF01 * one, 0x0003) == 257);
  EXPECT(imf::vimax3_u32(1, -one, 2) == ~0U && imf::vimin3_s32_relu(1, -one, 2) == 0);
  EXPECT(imf::viaddmax_s16x2_relu(0x7FFF0003U * one, 0x0001FFFF, 0xFFFE0001) == 2);
  bool high = false, low = true;
  EXPECT(imf::vibmin_u16x2(0x00058000U * one, 0x00050001, &high, &low) == 0x00050001 && high &&
         !low);
}

TEST_CASE("complex numbers, and Intel's conversions and integer functions") {
  checkOnHostAndDevice<checkComplexAndBits>();
}

#define IN_EACH_MODE(name, ...)                                                                    \
  imf::name##_rd(__VA_ARGS__), imf::name##_rn(__VA_ARGS__), imf::name##_ru(__VA_ARGS__),           \
      imf::name##_rz(__VA_ARGS__)
#define ALL_ROUNDED(prefix, fused)                                                                 \
  {IN_EACH_MODE(prefix##sub, x, y), IN_EACH_MODE(prefix##mul, x, y),                               \
   IN_EACH_MODE(prefix##div, x, y), IN_EACH_MODE(prefix##sqrt, x), IN_EACH_MODE(fused, x, y, z)}

static std::array<float, 20> roundedResults(float x, float y, float z) {
  return ALL_ROUNDED(f, fmaf);
}
static std::array<double, 20> roundedResults(double x, double y, double z) {
  return ALL_ROUNDED(d, fma);
}

TEST_CASE_TEMPLATE("Intel's arithmetic rounds as the host's processor does in that mode", T, float,
                   double) {
  using Limits = std::numeric_limits<T>;
  using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
  constexpr size_t Count = 4096;
  constexpr int Modes[] = {FE_DOWNWARD, FE_TONEAREST, FE_UPWARD, FE_TOWARDZERO};
  sycl::queue queue;
  const auto arguments = sharedArray<std::array<T, 3>>(queue, Count);
  const auto results = sharedArray<std::array<T, 20>>(queue, Count);
  std::mt19937_64 random(20);
  const auto pick = [&] {
    const T anywhere = sycl::bit_cast<T>(Bits(random())), tiny = Limits::denorm_min();
    const T kinds[] = {anywhere,
                       0,
                       Limits::infinity(),
                       Limits::max(),
                       tiny * T(random() % 99),
                       T(random() % 99) / 8,
                       1 + Limits::epsilon() * T(random() % 9),
                       T(random()) / T(random())};
    return random() % 2 ? kinds[random() % 8] : -kinds[random() % 8];
  };
  std::generate_n(arguments.get(), Count, [&] {
    const T x = pick(), y = pick();
    return std::array<T, 3>{x, y, random() % 2 ? pick() : -x * y};
  });
  queue
      .parallel_for(Count, [in = arguments.get(), out = results.get()](
                               size_t i) { out[i] = roundedResults(in[i][0], in[i][1], in[i][2]); })
      .wait();

  size_t wrong = 0;
  for (size_t i = 0; i < Count; ++i) {
    const volatile T x = arguments[i][0], y = arguments[i][1], z = arguments[i][2];
    const auto onHost = roundedResults(x, y, z);
    for (int mode = 0; mode < 4; ++mode) {
      std::fesetround(Modes[mode]);
      const volatile T all[] = {x - y, x * y, x / y, std::sqrt(x), std::fma(x, y, z)};
      std::fesetround(FE_TONEAREST);
      for (int at = mode; at < 20; at += 4)
        for (const T got : {results[i][at], onHost[at]}) {
          const T expected = all[at / 4];
          wrong += std::isnan(expected)
                       ? !std::isnan(got)
                       : sycl::bit_cast<Bits>(got) != sycl::bit_cast<Bits>(expected);
        }
    }
  }
  CHECK(wrong == 0);
}

TEST_CASE_TEMPLATE("Intel's special functions agree with the host's library", T, float, double) {
  using Wide = long double;
  constexpr size_t Count = 96, Functions = 9;
  sycl::queue queue;
  const auto arguments = sharedArray<T>(queue, Count),
             results = sharedArray<T>(queue, Count * Functions);
  for (size_t i = 0; i < Count; ++i)
    arguments[i] = T(i < 8 ? std::pow(0.03, 8 - i) : 0.7 * double(i - 7));
  queue
      .parallel_for(
          Count,
          [in = arguments.get(), out = results.get()](size_t i) {
            const T x = in[i], fraction = T(i) / Count;
            const T all[Functions] = {
                imf::j0(-x),       imf::jn(-3, x),        imf::jn(40, x),
                imf::y0(x),        imf::yn(2, x),         imf::cyl_bessel_i1(x),
                imf::erfcx(x - 3), imf::erfinv(fraction), imf::erfcinv(1 / (1 + x * x * x * x))};
            std::copy_n(all, Functions, out + i * Functions);
          })
      .wait();

  for (size_t i = 0; i < Count; ++i) {
    const Wide x = arguments[i], shifted = arguments[i] - 3;
    const T *const got = &results[i * Functions];
    const auto isNear = [](Wide value, Wide expected, Wide floor) {
      return std::abs(value - expected) <=
             64 * std::numeric_limits<T>::epsilon() * std::max(std::abs(expected), floor);
    };
    CAPTURE(x);
    CHECK(isNear(got[0], ::j0l(x), 0.2));
    CHECK(isNear(got[1], -::jnl(3, x), x < 3 ? std::numeric_limits<T>::min() : 0.2));
    CHECK(isNear(got[2], ::jnl(40, x), x < 40 ? std::numeric_limits<T>::min() : 0.2));
    CHECK(isNear(got[3], ::y0l(x), 0.2));
    CHECK(isNear(got[4], ::ynl(2, x), 0.2));
    CHECK(isNear(got[5], std::cyl_bessel_i(Wide(1), x), 0));
    CHECK(isNear(got[6], std::exp(shifted * shifted) * std::erfc(shifted), 0));
    CHECK(isNear(std::erf(Wide(got[7])), T(i) / Count, 0));
    CHECK(isNear(std::erfc(Wide(got[8])), 1 / (1 + x * x * x * x), 0));
  }
}
