#include "tests/support/kernel_checks.hpp"

#include <sycl/sycl.hpp>

#include <algorithm>
#include <array>
#include <cassert>
#include <climits>
#include <cmath>
#include <complex>
#include <cstring>
#include <numeric>
#include <optional>
#include <tuple>

using namespace dpcxx::test;
namespace oneapi = sycl::ext::oneapi;
using sycl::khr::clock_scope;

namespace {

struct Flags {
  unsigned low : 3;
  int middle : 11;
  unsigned long long high : 40;
};

constexpr std::array<short, 5> Primes = {2, 3, 5, 7, 11};

std::optional<int> halve(int x) { return x % 2 == 0 ? std::optional(x / 2) : std::nullopt; }

void checkOrdinaryCode(Verdicts *verdicts) {
  const int one = verdicts->one;
  const auto unit = static_cast<float>(one);
  assert(one == 1);

  EXPECT(std::fabs(std::atan2(unit, unit) * 4 - 3.14159265f) < 1e-5f && std::isfinite(unit));
  EXPECT(std::lround(2.5f * unit) == 3 && std::abs(-one) == 1 && std::fmax(unit, NAN) == 1);
  const std::complex<float> z(3 * unit, 4);
  EXPECT(z * z == std::complex<float>(-7, 24) && std::abs(z * z / z - z) < 1e-5f);
  EXPECT(std::abs(std::exp(std::log(z)) - z) < 1e-4f && std::abs(std::sqrt(z).real() - 2) < 1e-5f);

  std::array<int, 6> numbers = {};
  std::iota(numbers.begin(), numbers.end(), one);
  std::reverse(numbers.begin(), numbers.end());
  std::copy_n(numbers.begin() + 1, 2 * one, numbers.begin());
  EXPECT(numbers == std::array{5, 4, 4, 3, 2, 1} && numbers.at(5 * one) == 1);
  EXPECT(*std::max_element(numbers.begin(), numbers.end()) == 5);
  EXPECT(*std::lower_bound(Primes.begin(), Primes.end(), 6 * one) == 7);

  const sycl::span view(numbers);
  EXPECT(view.subspan<1, 3>().back() == 3 && view.last(one)[0] == 1 && *view.rbegin() == 1);
  EXPECT(as_bytes(view).size() == 24 && sycl::bit_cast<int>(unit) == 0x3f800000);

  EXPECT(halve(8 * one).value() == 4 && !halve(one) && halve(one).value_or(9) == 9);
  const auto [letter, number] = std::max(std::tuple('a', one), std::tuple('a', 2));
  EXPECT(letter == 'a' && number == 2);

  Flags flags = {};
  flags.low = 9 * one;
  flags.middle = -5 * one;
  flags.high = (1ULL << 39) * one;
  Flags copy;
  std::memcpy(&copy, &flags, sizeof copy * one);
  EXPECT(copy.low == 1 && copy.middle == -5 && copy.high >> 39 == 1);

  int sum = 0;
  long long product = 0;
  EXPECT(__builtin_add_overflow(INT_MAX, one, &sum) && sum == INT_MIN);
  EXPECT(__builtin_mul_overflow(LLONG_MAX / 2 + one, 2LL, &product));
  EXPECT(!__builtin_mul_overflow(-3LL * one, 1LL << 40, &product) && product == -(3LL << 40));
}

struct Pair {
  int first;
  float second;
};

/// Calls `read` before and after some work, and checks that the later value is the greater.
template <typename Read> void checkClock(sycl::queue &queue, sycl::aspect needed, Read read) {
  const auto storage = sharedArray<uint64_t>(queue, 3);
  uint64_t *values = storage.get();
  const auto launch = [&] {
    queue.single_task([=] {
      values[0] = read();
      for (int i = 0; i < 100000; ++i)
        *static_cast<volatile uint64_t *>(values + 2) = i;
      values[1] = read();
    });
    queue.wait_and_throw();
  };
  if (queue.get_device().has(needed)) {
    launch();
    CHECK(values[0] < values[1]);
    return;
  }
  try {
    launch();
    FAIL("a kernel ran without its clock");
  } catch (const sycl::exception &error) {
    CHECK(error.code() == sycl::errc::kernel_not_supported);
  }
}

/// Between the closure, private, local and global memory.
template <typename T, int Count> void checkLongCopies(sycl::queue &queue, Verdicts *verdicts) {
  struct alignas(sizeof(T) == 8 ? 16 : alignof(T)) Block {
    T at[Count];
  } captured;
  for (int i = 0; i < Count; ++i)
    captured.at[i] = T(i % 100 + 1);
  Block *global = sycl::malloc_device<Block>(3, queue);
  queue.fill(global, captured, 3).wait();
  queue
      .parallel_for(sycl::nd_range<1>(1, 1),
                    [=](sycl::nd_item<1> item) {
                      const int one = verdicts->one;
                      Block &local =
                          *oneapi::group_local_memory_for_overwrite<Block>(item.get_group());
                      Block own = captured;
                      own.at[one] = 0;
                      local = own;
                      group_barrier(item.get_group());
                      global[2 * one] = local;
                      global[one] = {};
                      group_barrier(item.get_group());
                      for (int i = 0; i < Count * one; ++i)
                        EXPECT(global[0].at[i] == i % 100 + 1 && global[1].at[i] == 0 &&
                               global[2].at[i] == (i == 1 ? 0 : i % 100 + 1));
                    })
      .wait();
  sycl::free(global, queue);
}

} // namespace

/// With external linkage it is part of the host program too, which must still link.
[[gnu::noinline]] sycl::id<1> ownGlobalId() {
  return oneapi::this_work_item::get_nd_item<1>().get_global_id();
}

TEST_CASE("ordinary C++ works in a kernel") { checkOnHostAndDevice<checkOrdinaryCode>(); }

TEST_CASE("a kernel finds its work-item and declares local memory without arguments") {
  sycl::queue queue;
  const auto storage = sharedArray<sycl::int4>(queue, 1);
  storage[0] = {1, 2, 3, 4};
  const sycl::int4 *constants = storage.get();
  collectVerdicts(queue, [&](Verdicts *verdicts) {
    queue.parallel_for(sycl::nd_range<1>(24, 8, 100), [=](sycl::nd_item<1> item) {
      EXPECT(ownGlobalId() == item.get_global_id() && item.get_global_id(0) >= 100);
      EXPECT(oneapi::this_work_item::get_nd_item<1>().get_nd_range() == item.get_nd_range());
      const sycl::group<1> g = oneapi::this_work_item::get_work_group<1>();
      const size_t me = g.get_local_id(0);
      auto &first = *oneapi::group_local_memory_for_overwrite<size_t[8]>(g);
      auto &second = *oneapi::group_local_memory<size_t[8]>(g);
      const auto pair = oneapi::group_local_memory<Pair>(g, static_cast<int>(g[0]), 2.5f);
      EXPECT(second[me] == 0 && pair->second == 2.5f);
      first[me] = item.get_global_id(0);
      second[me] = me;
      ++sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::work_group,
                         sycl::addrspace_local>(pair->first);
      group_barrier(g, sycl::memory_scope::device);
      EXPECT(first[7 - me] == 100 + g[0] * 8 + second[7 - me] && pair->first == g[0] + 8.0f);

      using oneapi::experimental::cuda::ldg;
      EXPECT(ldg(constants).w() == 4 && ldg(&constants->y()) == 2);
      if (verdicts->one != 1)
        oneapi::experimental::printf("%d is not %s\n", verdicts->one, "one");
    });
  });
}

TEST_CASE("long copies and fills reach every element and no other") {
  sycl::queue queue;
  collectVerdicts(queue, [&](Verdicts *verdicts) {
    checkLongCopies<char, 259>(queue, verdicts);
    checkLongCopies<int, 135>(queue, verdicts);
    checkLongCopies<long long, 272>(queue, verdicts);
  });
}

TEST_CASE("each clock advances, or its kernel is refused") {
  sycl::queue queue;
  checkClock(queue, sycl::aspect::ext_oneapi_clock_sub_group,
             [] { return oneapi::experimental::clock<clock_scope::sub_group>(); });
  checkClock(queue, sycl::aspect::khr_clock_work_group,
             [] { return sycl::khr::clock<clock_scope::work_group>(); });
  checkClock(queue, sycl::aspect::khr_clock_device,
             [] { return sycl::khr::clock<clock_scope::device>(); });
  checkClock(queue, sycl::aspect::khr_clock_realtime, [] {
    const sycl::uint2 halves = sycl::khr::clock_realtime_2x32<clock_scope::device>();
    return sycl::upsample(halves.y(), halves.x());
  });
  CHECK_THROWS_AS(sycl::khr::clock<clock_scope::device>(), sycl::exception);
}
