// Launches and fills whose shapes lie beyond what a GPU's own interface takes in one call.
#include <sycl/sycl.hpp>

#include <doctest/doctest.h>

#include <climits>
#include <numeric>

namespace {

/// Runs `launch` on zeroed memory, after which element i must be i + 1.
template <typename Launch> void checkNumbering(sycl::queue &queue, size_t count, Launch launch) {
  auto *numbers = sycl::malloc_device<unsigned>(count, queue);
  queue.memset(numbers, 0, count * sizeof(unsigned)).wait();
  launch(numbers).wait();
  std::vector<unsigned> actual(count), expected(count);
  queue.copy(numbers, actual.data(), count).wait();
  sycl::free(numbers, queue);
  std::iota(expected.begin(), expected.end(), 1U);
  CHECK((actual == expected));
}

template <size_t Size> void checkFill(sycl::queue &queue, size_t offset, size_t count) {
  std::array<unsigned char, Size> pattern;
  std::iota(pattern.begin(), pattern.end(), 1);
  std::vector<unsigned char> actual(offset + Size * count + 1), expected(actual.size());
  for (size_t i = 0; i < Size * count; ++i)
    expected[offset + i] = pattern[i % Size];
  auto *bytes = sycl::malloc_device<unsigned char>(actual.size(), queue);
  queue.memset(bytes, 0, actual.size()).wait();
  queue.fill(bytes + offset, pattern, count).wait();
  queue.copy(bytes, actual.data(), actual.size()).wait();
  sycl::free(bytes, queue);
  CHECK_MESSAGE((actual == expected), Size, " bytes at offset ", offset);
}

} // namespace

TEST_CASE("a plain range of any shape runs each work-item once") {
  sycl::queue queue;
  for (const sycl::range<3> shape :
       {sycl::range<3>(65536 * 64 + 64, 1, 1), sycl::range<3>(3, 67, 259)})
    checkNumbering(queue, shape.size(), [&](unsigned *numbers) {
      return queue.parallel_for(shape, [=](sycl::item<3> item) {
        numbers[item.get_linear_id()] += item.get_linear_id() + 1;
      });
    });
}

TEST_CASE("ids are right up to INT_MAX, and as 32-bit indices that wrap around") {
  sycl::queue queue;
  constexpr size_t Count = 64, Offset = INT_MAX - Count;
  checkNumbering(queue, Count, [&](unsigned *numbers) {
    return queue.parallel_for(sycl::nd_range<1>(Count, 16, Offset), [=](sycl::nd_item<1> item) {
      const int id = item.get_global_id(0);
      numbers[id - int(Offset)] = item.get_global_id()[0] + 1 - Offset;
    });
  });
  checkNumbering(queue, 4000, [&](unsigned *numbers) {
    return queue.parallel_for(4096, [=](size_t id) {
      if (const unsigned index = unsigned(id) - 5; index < 4000)
        numbers[index] += index + 1;
    });
  });
}

TEST_CASE("an nd-range may have more than 65,535 groups in any dimension") {
  sycl::queue queue;
  for (const sycl::range<3> shape : {sycl::range<3>(70000, 2, 1), sycl::range<3>(2, 70000, 1)})
    checkNumbering(queue, shape.size(), [&](unsigned *numbers) {
      return queue.parallel_for(sycl::nd_range<3>(shape, {1, 1, 1}), [=](sycl::nd_item<3> item) {
        if (item.get_group_range() == shape)
          numbers[item.get_global_linear_id()] += item.get_group_linear_id() + 1;
      });
    });
}

TEST_CASE("a kernel can use 96 KB of local memory, or all that the device has") {
  sycl::queue queue;
  const size_t available = queue.get_device().get_info<sycl::info::device::local_mem_size>();
  const size_t count = std::min<size_t>(available, 96 << 10) / sizeof(unsigned);
  checkNumbering(queue, count, [&](unsigned *numbers) {
    return queue.submit([&](sycl::handler &handler) {
      const sycl::local_accessor<unsigned> reversed(count, handler);
      handler.parallel_for(sycl::nd_range<1>(64, 64), [=](sycl::nd_item<1> item) {
        for (size_t i = item.get_local_id(0); i < count; i += 64)
          reversed[count - 1 - i] = i + 1;
        sycl::group_barrier(item.get_group());
        for (size_t i = item.get_local_id(0); i < count; i += 64)
          numbers[i] = count + 1 - reversed[i];
      });
    });
  });
}

TEST_CASE("a group's own variables can take 64 KB, beside accessors and collectives") {
  constexpr size_t Count = 16384, Width = 64;
  sycl::queue queue;
  const auto launch = [&](unsigned *numbers) {
    return queue.submit([&](sycl::handler &handler) {
      const sycl::local_accessor<unsigned char> ones(Width + 1, handler);
      handler.parallel_for(sycl::nd_range<1>(Width, Width), [=](sycl::nd_item<1> item) {
        using sycl::ext::oneapi::group_local_memory_for_overwrite;
        auto &low = *group_local_memory_for_overwrite<unsigned[Count / 2]>(item.get_group());
        auto &high = *group_local_memory_for_overwrite<unsigned[Count / 2]>(item.get_group());
        const size_t id = item.get_local_id(0);
        ones[Width - id] = 1;
        for (size_t i = id; i < Count / 2; i += Width) {
          low[Count / 2 - 1 - i] = i;
          high[Count / 2 - 1 - i] = Count / 2 + i;
        }
        const unsigned last =
            sycl::reduce_over_group(item.get_group(), unsigned(Count / 2 / Width), sycl::plus<>()) -
            1;
        for (size_t i = id; i < Count / 2; i += Width) {
          numbers[i] = low[last - i] + ones[id + 1];
          numbers[Count / 2 + i] = high[last - i] + 1;
        }
      });
    });
  };
  if (queue.get_device().get_info<sycl::info::device::local_mem_size>() > 64 << 10)
    checkNumbering(queue, Count, launch);
  else
    CHECK_THROWS_AS(launch(nullptr), sycl::exception);
}

TEST_CASE("fill repeats a pattern of any size at any address") {
  sycl::queue queue;
  checkFill<4>(queue, 0, 1000);
  checkFill<4>(queue, 1, 1000);
  checkFill<8>(queue, 8, 200001);
  checkFill<3>(queue, 2, 70001);
  checkFill<100>(queue, 4, 77);
}

TEST_CASE("tiles in local memory are right whether or not their rows are aligned") {
  constexpr size_t Side = 8;
  sycl::queue queue;
  for (const size_t padding : {0, 1, 4})
    checkNumbering(queue, Side * Side, [&](unsigned *numbers) {
      return queue.submit([&](sycl::handler &handler) {
        const sycl::local_accessor<unsigned, 2> tile({Side, Side + padding}, handler);
        handler.parallel_for(sycl::nd_range<2>({Side, Side}, {Side, Side}),
                             [=](sycl::nd_item<2> item) {
                               const size_t y = item.get_global_id(0), x = item.get_global_id(1);
                               tile[x][y] = x * Side + y + 1;
                               sycl::group_barrier(item.get_group());
                               unsigned rowSum = 0;
                               for (size_t k = 0; k < Side; ++k)
                                 rowSum += tile[y][k];
                               numbers[y * Side + x] = rowSum / Side - Side / 2 + x + 1;
                             });
      });
    });
}
