#include <doctest/doctest.h>
#include <sycl/sycl.hpp>

#include "tests/support/error_of.hpp"

#include <list>
#include <mutex>
#include <numeric>
#include <sstream>
#include <thread>
#include <vector>

using dpcxx::test::errorOf;
using sycl::errc;
using Mode = sycl::access_mode;
using Values = std::vector<int>;

namespace {

Values iota(size_t size) {
  Values values(size);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

/// One kernel for most tests, since each costs a compilation on OpenCL.
struct MultiplyAdd {
  sycl::accessor<int> values;
  int factor, addend;
  void operator()(sycl::id<1> i) const { values[i] = values[i] * factor + addend; }
};

template <typename Buffer>
sycl::event multiplyAdd(sycl::queue &queue, Buffer &buffer, int factor, int addend) {
  return queue.submit([&](sycl::handler &group) {
    group.parallel_for(buffer.get_range(), MultiplyAdd{{buffer, group}, factor, addend});
  });
}

template <typename Buffer> Values contents(Buffer &buffer) {
  const sycl::host_accessor values(buffer, sycl::read_only);
  return {values.begin(), values.end()};
}

template <typename T> struct CountingAllocator {
  using value_type = T;
  T *allocate(size_t count) {
    ++*live;
    return std::allocator<T>().allocate(count);
  }
  void deallocate(T *memory, size_t count) {
    --*live;
    std::allocator<T>().deallocate(memory, count);
  }
  int *live;
};

} // namespace

TEST_CASE("accessors order commands across queues, devices and the host") {
  std::vector<sycl::queue> queues(2);
  for (const sycl::device &device : sycl::device::get_devices())
    if (sycl::is_compatible<MultiplyAdd>(device))
      queues.emplace_back(device);
  Values data = {0, 0};
  int expected = 0;
  {
    sycl::buffer buffer(data);
    for (sycl::queue &queue : queues) {
      multiplyAdd(queue, buffer, 3, 1);
      queue.submit([&](sycl::handler &group) {
        const sycl::accessor values(buffer, group, sycl::read_write_host_task);
        group.host_task([=] { values[0] += 2, values[1] += 2; });
      });
      multiplyAdd(queue, buffer, 2, 0);
      expected = (expected * 3 + 3) * 2;
    }
  }
  CHECK(data == Values(2, expected));
}

TEST_CASE("a host accessor holds back conflicting commands, and no others") {
  sycl::queue queue;
  Values data(64, 1);
  sycl::buffer whole(data);
  sycl::buffer low(whole, sycl::id(0), sycl::range(32)), high(whole, sycl::id(32), sycl::range(32));
  {
    const sycl::host_accessor held(low);
    const sycl::host_accessor again(low, sycl::read_only);
    multiplyAdd(queue, low, 10, 0);
    multiplyAdd(queue, high, 1, 4).wait();
    held[0] = 2;
    CHECK(again[0] == 2);
  }
  multiplyAdd(queue, whole, 1, 1);
  Values expected(32, 11);
  expected[0] = 21;
  expected.resize(64, 6);
  CHECK(contents(whole) == expected);
  CHECK(high.is_sub_buffer());
}

TEST_CASE("a buffer writes back where its constructor and set_final_data say") {
  sycl::queue queue;
  Values data = {1, 2}, elsewhere = {0, 0};
  const auto doubled = [&](auto buffer) {
    multiplyAdd(queue, buffer, 2, 0);
    return buffer;
  };
  const Values Old = {1, 2}, New = {2, 4};

  SUBCASE("a pointer") {
    doubled(sycl::buffer(data.data(), sycl::range(2)));
    CHECK(data == New);
  }
  SUBCASE("a const pointer") {
    doubled(sycl::buffer(std::as_const(data).data(), 2)).set_final_data(elsewhere.data());
    CHECK(data == Old);
    CHECK(elsewhere == New);
  }
  SUBCASE("iterators") {
    std::istringstream text("1 2");
    std::list<int> list;
    doubled(sycl::buffer(data.begin(), data.end())).set_final_data(std::back_inserter(list));
    doubled(sycl::buffer(std::istream_iterator<int>(text), std::istream_iterator<int>()))
        .set_final_data(elsewhere.begin());
    CHECK(data == Old);
    CHECK(list == std::list{2, 4});
    CHECK(elsewhere == New);
  }
  SUBCASE("cancelled") {
    sycl::buffer<int> buffer(data);
    buffer.set_write_back(false);
    doubled(std::move(buffer));
    CHECK(data == Old);
  }
  SUBCASE("shared and weak pointers") {
    const std::shared_ptr<int[]> shared(new int[1]{3});
    const auto target = std::make_shared<int>(0);
    doubled(sycl::buffer<int>(shared, 1));
    CHECK(shared[0] == 6);
    doubled(sycl::buffer<int>(std::make_unique<int>(4), 1)).set_final_data(std::weak_ptr(target));
    CHECK(*target == 8);
  }
  SUBCASE("an allocator") {
    int live = 0;
    {
      auto buffer = doubled(sycl::buffer(data.begin(), data.end(), CountingAllocator<int>{&live}));
      CHECK(live == 1);
      CHECK(contents(buffer) == New);
    }
    CHECK(live == 0);
  }
  SUBCASE("a mutex") {
    std::mutex mutex;
    sycl::buffer buffer(data, sycl::property::buffer::use_mutex(mutex));
    mutex.lock();
    const sycl::event done = multiplyAdd(queue, buffer, 2, 0);
    data[0] = 5;
    mutex.unlock();
    done.wait();
    const std::lock_guard lock(mutex);
    CHECK(data == Values{10, 4});
  }
}

TEST_CASE("ranged accessors index, iterate, copy and fill their own box") {
  sycl::queue queue;
  Values data = iota(2 * 3 * 4), copied(4), source = {-1, -2, -3, -4};
  {
    sycl::buffer<int, 3> cube(data.data(), {2, 3, 4});
    auto plane = cube.reinterpret<int>(sycl::range(6, 4));
    queue.submit([&](sycl::handler &group) {
      const sycl::accessor box(cube, group, {1, 2, 2}, {1, 1, 2}, sycl::read_write);
      group.single_task([=] {
        const int sum = std::accumulate(box.begin(), box.end(), 0);
        box[0][1][0] = sum;
        box[sycl::id(0, 0, 1)] = box.get_multi_ptr<sycl::access::decorated::no>()[18];
      });
    });
    queue.copy(sycl::accessor(plane, sycl::range(2, 2), sycl::id(4, 2), sycl::read_only),
               copied.data());
    queue.copy(source.data(),
               sycl::accessor(plane, sycl::range(4, 1), sycl::write_only, sycl::no_init));
    queue.fill(sycl::accessor(cube, sycl::range(1, 2, 1), sycl::id(0, 1, 3)), 99);
    queue.copy(sycl::accessor(plane, sycl::range(2, 1), sycl::read_only),
               sycl::accessor(plane, sycl::range(1, 2), sycl::id(3, 1)));
  }
  CHECK(copied == Values{18, 18, 82, 23});
  CHECK(data == Values{-1, 1,  2,  3,  -2, 5,  6,  99, -3, 9,  10, 99,
                       -4, -1, -2, 15, 16, 17, 18, 18, 20, 21, 82, 23});
}

TEST_CASE("explicit operations keep shared pointers alive and update the host") {
  sycl::queue queue;
  Values data = {1};
  sycl::buffer buffer(data);
  const sycl::accessor placeholder(buffer);
  CHECK(placeholder.is_placeholder());
  queue.copy(std::make_shared<int>(7), placeholder);
  queue.submit([&](sycl::handler &group) {
    group.require(placeholder);
    group.parallel_for(1, MultiplyAdd{placeholder, 2, 0});
  });
  queue.update_host(placeholder).wait();
  CHECK(data[0] == 14);
}

TEST_CASE("local accessors and the deprecated forms work together") {
  sycl::queue queue;
  Values input = iota(16), output(16);
  int total = 0, scale = 3;
  {
    sycl::buffer<const int> in(input.data(), 16);
    sycl::buffer<int> out(output), sum(&total, 1), factor(&scale, 1);
    queue.submit([&](sycl::handler &group) {
      const auto from = in.get_access<Mode::read, sycl::target::constant_buffer>(group);
      const auto to = out.get_access<Mode::discard_write>(group);
      const auto atomic = sum.get_access<Mode::atomic>(group);
      const sycl::accessor<const int, 0> scalar(factor, group);
      const sycl::local_accessor<char, 0> flag(group);
      const sycl::local_accessor<int, 2> tile({2, 4}, group);
      const sycl::accessor<int, 1, Mode::read_write, sycl::target::local> row(8, group);
      const sycl::accessor<int> unused;
      group.parallel_for(sycl::nd_range<1>(16, 8), [=](sycl::nd_item<1> item) {
        const size_t own = item.get_local_id(0), mirror = 7 - own;
        tile[own / 4][own % 4] = from[item.get_global_id()];
        row.get_pointer()[own] = scalar;
        if (own == 0)
          flag = char(unused.empty());
        item.barrier();
        to[item.get_global_id(0)] = tile.begin()[mirror] * row[mirror] + flag;
        atomic[0].fetch_add(1);
      });
    });
    CHECK(sum.get_access<Mode::read>()[0] == 16);
  }
  for (int i = 0; i < 16; ++i)
    CHECK(output[i] == (i ^ 7) * 3 + 1);
}

TEST_CASE("each misuse of a buffer throws its error code") {
  sycl::queue queue;
  sycl::buffer<int> line(64);
  sycl::buffer<int, 2> plane({8, 8});
  sycl::buffer<int> part(line, 1, 8);
  const auto inGroup = [&](const auto &function) {
    return errorOf([&] { queue.submit(function); });
  };

  CHECK(errorOf([&] { sycl::buffer<int>(line, 60, 8); }) == errc::invalid);
  CHECK(errorOf([&] { sycl::buffer<int>(part, 0, 1); }) == errc::invalid);
  CHECK(errorOf([&] { sycl::buffer<int, 2>(plane, {0, 0}, {2, 4}); }) == errc::invalid);
  CHECK(errorOf([&] { line.reinterpret<char>(sycl::range(64)); }) == errc::invalid);
  CHECK(errorOf([&] { line.get_host_access(sycl::range(8), sycl::id(60)); }) == errc::invalid);
  CHECK(errorOf([&] { line.get_host_access(sycl::read_only, sycl::no_init); }) == errc::invalid);
  CHECK(errorOf([&] { multiplyAdd(queue, part, 1, 1); }) == errc::invalid);
  CHECK(errorOf([&] { queue.copy(line.get_access(), line.get_access(sycl::range(4))); }) ==
        errc::invalid);
  CHECK(inGroup([&](sycl::handler &group) {
          group.parallel_for(1, MultiplyAdd{sycl::accessor(line), 1, 1});
        }) == errc::kernel_argument);
  CHECK(inGroup([](sycl::handler &group) {
          const sycl::local_accessor<int> local(1, group);
          group.single_task([=] { local[0] = 1; });
        }) == errc::kernel_argument);
}

TEST_CASE("a buffer that is bound to a context works in the others too") {
  sycl::queue queue;
  int number = 5;
  {
    const sycl::context other(queue.get_device());
    sycl::buffer<int> bound(&number, 1, sycl::property::buffer::context_bound(other));
    multiplyAdd(queue, bound, 3, 1);
  }
  CHECK(number == 16);
}

TEST_CASE("a host accessor waits for one that was handed to another thread") {
  sycl::buffer<int> buffer(1);
  auto shared = std::make_shared<sycl::host_accessor<int>>(buffer);
  (*shared)[0] = 1;
  std::thread writer([held = std::move(shared)]() mutable {
    std::this_thread::sleep_for(std::chrono::milliseconds(30));
    (*held)[0] = 2;
    held.reset();
  });
  CHECK(contents(buffer) == Values{2});
  writer.join();
}

TEST_CASE("a thread does not wait for ever for the host accessors that it keeps on the heap") {
  sycl::queue queue;
  Values data = {0};
  sycl::buffer buffer(data);
  multiplyAdd(queue, buffer, 1, 1);
  std::vector<sycl::host_accessor<int>> kept;
  for (int i = 0; i < 3; ++i)
    ++kept.emplace_back(buffer)[0];
  multiplyAdd(queue, buffer, 10, 0);
  kept.pop_back();
  ++kept.front()[0];
  kept.clear();
  CHECK(contents(buffer) == Values{50});
}

TEST_CASE("update_host reaches the user's memory, wherever the final data go") {
  sycl::queue queue;
  Values data = {1, 2, 3}, elsewhere(3);
  {
    sycl::buffer buffer(data);
    SUBCASE("nowhere") { buffer.set_write_back(false); }
    SUBCASE("elsewhere") { buffer.set_final_data(elsewhere.data()); }
    multiplyAdd(queue, buffer, 10, 0);
    queue.update_host(sycl::accessor(buffer, sycl::range(1), sycl::id(1), sycl::read_only)).wait();
    CHECK(data[1] == 20);
    multiplyAdd(queue, buffer, 10, 0);
  }
  CHECK(data == Values{1, 20, 3});
}

TEST_CASE("copies of a local accessor share its memory") {
  sycl::queue queue;
  Values data = {0};
  {
    sycl::buffer buffer(data);
    queue.submit([&](sycl::handler &group) {
      const sycl::accessor result(buffer, group);
      const sycl::local_accessor<int> first(1, group), other(1, group);
      const sycl::local_accessor<const int> converted = first;
      group.parallel_for(sycl::nd_range<1>(1, 1), [=, copy = first](sycl::nd_item<1> item) {
        first[0] = 4;
        other[0] = 7;
        item.barrier();
        result[0] = copy[0] * 100 + converted[0] * 10 + other[0];
      });
    });
  }
  CHECK(data == Values{447});
}

TEST_CASE("a local accessor is as aligned as its elements need") {
  struct alignas(1024) Page {
    int value;
  };
  sycl::queue queue;
  Values data = {-1, -1};
  {
    sycl::buffer buffer(data);
    queue.submit([&](sycl::handler &group) {
      const sycl::accessor result(buffer, group);
      const sycl::local_accessor<int> before(1, group), after(256, group);
      const sycl::local_accessor<Page> pages(2, group);
      group.parallel_for(sycl::nd_range<1>(1, 1),
                         [before, pages, after, result](sycl::nd_item<1> item) {
                           before[0] = 1;
                           pages[1].value = 20;
                           std::fill(after.begin(), after.end(), 300);
                           item.barrier();
                           // The optimiser would take the alignment for granted.
                           const volatile auto address = reinterpret_cast<uintptr_t>(&pages[0]);
                           result[0] = int(address % alignof(Page));
                           result[1] = before[0] + pages[1].value + after[0];
                         });
    });
  }
  CHECK(data == Values{0, 321});
}
