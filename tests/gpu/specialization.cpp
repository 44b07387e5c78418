// Kernels that the runtime compiles again give the same bits as the originals.
#include <doctest/doctest.h>
#include <sycl/sycl.hpp>

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <vector>

namespace {

constexpr size_t Count = 4096;
constexpr sycl::specialization_id<int> Steps(3);
constexpr sycl::specialization_id<size_t> Length(1024);

sycl::queue &queue() {
  setenv("CUDA_MODULE_LOADING", "LAZY", 1);
  static sycl::queue instance{sycl::property::queue::in_order()};
  return instance;
}

template <typename Function, int> struct Name;

/// The setting is read as a kernel is loaded, at its first launch, so each `Copy` keeps its own.
template <int Copy, typename Value, typename Function>
std::vector<uint64_t> resultsOf(const char *setting, Value value, Function function) {
  setenv("DPCXX_SPECIALIZE", setting, 1);
  uint64_t *const memory = sycl::malloc_host<uint64_t>(Count, queue());
  for (uint64_t i = 0; i < Count; ++i)
    memory[i] = (i % 2 ? ~uint64_t{0} : 0) ^ (i * 0x9e3779b97f4a7c15 >> i % 61);
  queue().parallel_for<Name<Function, Copy>>(sycl::nd_range<1>(Count, 128),
                                             [=](sycl::nd_item<1> item) {
                                               uint64_t &word = memory[item.get_global_id(0)];
                                               word = function(word, value, item);
                                             });
  queue().wait_and_throw();
  std::vector<uint64_t> results(memory, memory + Count);
  sycl::free(memory, queue());
  return results;
}

/// More values than there may be variants, and then the first again.
template <typename Value, typename Function> void compare(Function function) {
  for (const int64_t each : {7L, 1L, 2L, 1024L, 641L, 1000L, 2147483647L, -5L, 19L, 3L, 7L}) {
    const auto value = Value(each);
    CHECK_MESSAGE(resultsOf<0>("off", value, function) == resultsOf<1>("force", value, function),
                  each);
  }
}

template <typename T> void compareDivisions() {
  compare<T>([](uint64_t word, T divisor, auto) {
    return uint64_t(T(word) / divisor) * 31 + uint64_t(T(word >> 1) % divisor);
  });
}

uint64_t bitsOf(float x) { return sycl::bit_cast<uint32_t>(x); }

struct Farewell {
  ~Farewell() {
    int *const result = sycl::malloc_host<int>(1, queue());
    queue()
        .submit([&](sycl::handler &handler) {
          handler.set_specialization_constant<Steps>(11);
          handler.single_task([=](sycl::kernel_handler kernel) {
            *result = kernel.get_specialization_constant<Steps>();
          });
        })
        .wait();
    if (*result != 11)
      std::abort();
  }
} const farewell = (queue(), Farewell());

} // namespace

TEST_CASE("a difference keeps its sign inside a minimum or a maximum") {
  compare<uint64_t>([](uint64_t word, uint64_t limit, sycl::nd_item<1> item) {
    const auto size = uint32_t(std::min<uint64_t>(item.get_local_range(0), limit));
    const uint32_t low = word, high = word >> 32;
    return uint64_t(std::min(int(size - low), int(high))) << 32 | std::max(size - high, low);
  });
  compare<uint64_t>([](uint64_t word, uint64_t limit, sycl::nd_item<1> item) {
    const auto size = uint32_t(std::min<uint64_t>(item.get_local_range(0), limit));
    const uint32_t low = word, high = word >> 32, sign = limit > 2 ? -1 : limit;
    return uint64_t(std::min(size + (limit > 5 ? -low : low), high)) << 32 |
           std::max(size + high * sign, low);
  });
}

TEST_CASE("divisions by a captured integer") {
  compareDivisions<int32_t>();
  compareDivisions<uint32_t>();
  compareDivisions<int64_t>();
  compareDivisions<uint64_t>();
}

TEST_CASE("approximations of what becomes constant") {
  compare<int>([](uint64_t word, int n, sycl::nd_item<1> item) {
    const float x = float(n) * 0.37F, size = float(item.get_local_range(0) + 3);
    return bitsOf(sycl::native::exp2(x)) ^ bitsOf(sycl::native::sin(x)) << 8 ^
           bitsOf(sycl::native::divide(float(word), x)) << 16 ^ bitsOf(sycl::pow(x, 0.3F)) << 24 ^
           bitsOf(sycl::native::rsqrt(size)) << 32;
  });
  compare<int>(
      [](uint64_t, int n, auto) { return sycl::bit_cast<uint64_t>(sycl::pow(double(n), 0.3)); });
  compare<int>([](uint64_t word, int n, auto) {
    for (int step = 0; step < n % 4; ++step)
      word = word * 3 + bitsOf(sycl::native::sin(float(step + 5)));
    return word;
  });
}

TEST_CASE("approximations of approximations") {
  using namespace sycl::native;
  const auto compareOf = [](auto function) {
    compare<int>([=](uint64_t word, int n, auto) {
      return bitsOf(function(float(word % 4001) * 0.003F + 0.1F)) + word / n;
    });
  };
  compareOf([](float x) { return recip(sycl::native::exp2(x)); });
  compareOf([](float x) { return divide(x, recip(x + 1)); });
  compareOf([](float x) { return recip(1 + sycl::native::exp2(x)); });
}

TEST_CASE("a product and a sum that a constant brings together") {
  compare<int>([](uint64_t word, int n, auto) {
#pragma clang fp contract(fast)
    float x = float(word % 1000) * 0.1F;
#pragma nounroll
    for (int step = 0; step < n % 3; ++step)
      x = (x + 0.7F) * 1.3F;
    return bitsOf(x - 5.1F);
  });
}

TEST_CASE("a difference from a specialization constant keeps its sign in a minimum") {
  int *const cells = sycl::malloc_host<int>(2, queue());
  for (const int length : {1024, 500}) {
    cells[0] = 24;
    cells[1] = 5000;
    queue().submit([&](sycl::handler &handler) {
      handler.set_specialization_constant<Length>(length);
      handler.single_task([=](sycl::kernel_handler kernel) {
        const int end = std::min<size_t>(kernel.get_specialization_constant<Length>(), 13824);
        cells[0] = std::min(end - cells[0], cells[1]);
      });
    });
    queue().wait();
    CHECK(cells[0] == length - 24);
  }
  sycl::free(cells, queue());
}

TEST_CASE("work-groups that share a block keep their ids, bounds and branches") {
  setenv("DPCXX_SPECIALIZE", "force", 1);
  constexpr size_t Size = 3 * 40 * 32;
  int *const cells = sycl::malloc_host<int>(Size, queue());
  for (const int groups : {40, 39, 37, 33, 18, 2}) {
    std::iota(cells, cells + Size, 0);
    const int end = groups * 32 - 5;
    queue()
        .parallel_for(sycl::nd_range<2>({3, size_t(groups) * 32}, {1, 32}),
                      [=](sycl::nd_item<2> item) {
                        const int x = item.get_global_id(1);
                        int &cell = cells[item.get_global_id(0) * 40 * 32 + x];
                        if (x < end && cell % 3 != 0)
                          cell = cell % 2 ? 100000 / cell + item.get_group(1)
                                          : -item.get_group_range(1);
                      })
        .wait();
    size_t wrong = 0;
    for (int i = 0; i < int(Size); ++i) {
      const int x = i % (40 * 32);
      wrong += cells[i] != (x >= end || i % 3 == 0 ? i : i % 2 ? 100000 / i + x / 32 : -groups);
    }
    CHECK_MESSAGE(wrong == 0, groups);
  }
  sycl::free(cells, queue());
}

TEST_CASE("loops that stride by the launch run as often as they should") {
  setenv("DPCXX_SPECIALIZE", "force", 1);
  constexpr int Size = 1024;
  int *const cells = sycl::malloc_host<int>(3 * Size, queue());
  for (const int end : {Size, Size + 1, Size - 1, 1, 2 * Size, 2 * Size + 1}) {
    std::fill_n(cells, 3 * Size, 0);
    queue()
        .parallel_for(sycl::nd_range<1>(Size, 128),
                      [=](sycl::nd_item<1> item) {
                        for (int i = item.get_global_id(0); i < end; i += item.get_global_range(0))
                          cells[i] += i % 3 ? i : -1;
                      })
        .wait();
    size_t wrong = 0;
    for (int i = 0; i < 3 * Size; ++i)
      wrong += cells[i] != (i >= end ? 0 : i % 3 ? i : -1);
    CHECK_MESSAGE(wrong == 0, end);
  }
  sycl::free(cells, queue());
}

TEST_CASE("a kernel that starts early sees all that the commands before it wrote") {
  setenv("DPCXX_SPECIALIZE", "on", 1);
  for (const int size : {1 << 10, 1 << 18, 1 << 22}) {
    int *const both = sycl::malloc_device<int>(2 * size, queue());
    constexpr int Rounds = 2000;
    for (int round = 0; round < Rounds; ++round) {
      int *const from = both + round % 2 * size, *const to = both + (1 - round % 2) * size;
      if (round % 500 == 0)
        queue().fill(from, round, size);
      // The first blocks read what the last ones wrote.
      queue().parallel_for(size, [=](size_t i) { to[i] = from[size - 1 - i] + 1; });
    }
    std::vector<int> result(size);
    queue().copy(both, result.data(), size).wait();
    CHECK(std::count(result.begin(), result.end(), Rounds) == size);
    sycl::free(both, queue());
  }
}

TEST_CASE("a hot kernel and its graph follow a change of their captures") {
  setenv("DPCXX_SPECIALIZE", "on", 1);
  int *const sums = sycl::malloc_device<int>(Count, queue());
  queue().fill(sums, 0, Count);
  const auto add = [&](int divisor) {
    queue().parallel_for(Count, [=](size_t i) { sums[i] += int(i) / divisor; });
  };
  int expected = 0;
  for (int round = 0; round < 20000; ++round) {
    const int divisor = 3 + round / 5000 % 2;
    add(divisor);
    expected += int(Count - 1) / divisor;
    if (round % 4 == 0)
      queue().wait();
  }
  sycl::ext::oneapi::experimental::command_graph graph(queue());
  graph.begin_recording(queue());
  add(3);
  add(5);
  graph.end_recording();
  auto executable = graph.finalize();
  queue().ext_oneapi_graph(executable);
  int last = 0;
  queue().copy(sums + Count - 1, &last, 1).wait();
  CHECK(last == expected + int(Count - 1) / 3 + int(Count - 1) / 5);
  sycl::free(sums, queue());
}

TEST_CASE("a work-group of the device's size runs whatever the kernel's registers") {
  constexpr int Live = 100, Size = 1024;
  unsigned *const words = sycl::malloc_shared<unsigned>(Size * Live, queue());
  std::fill_n(words, Size * Live, 1);
  queue().parallel_for<class Greedy>(sycl::nd_range<1>(Size, Size), [=](sycl::nd_item<1> item) {
    unsigned *const own = words + item.get_local_id(0), values[Live];
#pragma unroll
    for (int i = 0; i < Live; ++i)
      values[i] = own[i * Size];
    sycl::atomic_fence(sycl::memory_order::acq_rel, sycl::memory_scope::device);
#pragma unroll
    for (int i = 0; i < Live; ++i)
      own[i * Size] = values[i] + values[Live - 1 - i];
  });
  queue().wait_and_throw();
  CHECK(std::count(words, words + Size * Live, 2) == Size * Live);
#ifdef __OPTIMIZE__ // Otherwise the array stays in memory.
  const auto bundle = sycl::get_kernel_bundle<sycl::bundle_state::executable>(
      queue().get_context(), {sycl::get_kernel_id<Greedy>()});
  CHECK(bundle.get_kernel<Greedy>().get_info<sycl::info::kernel_device_specific::work_group_size>(
            queue().get_device()) < Size);
#endif
  sycl::free(words, queue());
}
