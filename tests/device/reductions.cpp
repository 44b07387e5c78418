#include <doctest/doctest.h>
#include <sycl/sycl.hpp>

#include "tests/support/error_of.hpp"
#include "tests/support/kernel_checks.hpp"

#include <unistd.h>

#include <cstdio>
#include <set>
#include <sstream>
#include <string>
#include <vector>

using dpcxx::test::errorOf;
using dpcxx::test::sharedArray;

namespace {

const sycl::property::reduction::initialize_to_identity Initialize;

/// Has neither an identity nor a default constructor.
struct Interval {
  Interval(int low, int high) : low(low), high(high) {}
  int low, high;
};

struct Hull {
  Interval operator()(const Interval &a, const Interval &b) const {
    return {a.low < b.low ? a.low : b.low, a.high > b.high ? a.high : b.high};
  }
};

template <typename Call> std::string standardOutputOf(const Call &call) {
  std::fflush(stdout);
  FILE *file = std::tmpfile();
  const int saved = dup(STDOUT_FILENO);
  dup2(fileno(file), STDOUT_FILENO);
  call();
  dup2(saved, STDOUT_FILENO);
  close(saved);
  std::rewind(file);
  std::string text;
  for (int c = 0; (c = std::fgetc(file)) != EOF;)
    text += char(c);
  std::fclose(file);
  return text;
}

} // namespace

TEST_CASE("several reductions over a range of any size") {
  sycl::queue queue;
  for (const size_t size : {0, 1, 17, 5000, 300'001}) {
    CAPTURE(size);
    const auto sum = sharedArray<long>(queue, 1, 5);
    const auto count = sharedArray<float>(queue, 1, -1);
    const auto hull = sharedArray<Interval>(queue, 1, {50, 50});
    int largest = -1;
    {
      sycl::buffer<int> buffer(&largest, 1);
      queue.submit([&](sycl::handler &group) {
        group.parallel_for(size, sycl::reduction(sum.get(), sycl::plus<>()),
                           sycl::reduction(count.get(), 0, sycl::plus<>(), Initialize),
                           sycl::reduction(hull.get(), Hull()),
                           sycl::reduction(buffer, group, sycl::maximum<int>()),
                           [](size_t i, auto &sum, auto &count, auto &hull, auto &largest) {
                             sum += long(i);
                             count += 1;
                             if (i % 100 == 7)
                               hull.combine({int(i), int(i)});
                             largest.combine(int(i));
                           });
      });
    }
    CHECK(sum[0] == 5 + long(size) * (long(size) - 1) / 2);
    CHECK(count[0] == float(size));
    CHECK(hull[0].low == (size > 7 ? 7 : 50));
    CHECK(hull[0].high == (size > 107 ? int((size - 8) / 100 * 100 + 7) : 50));
    CHECK(largest == int(size) - 1);
  }
}

TEST_CASE("a span is reduced over three dimensions") {
  sycl::queue queue;
  const auto bins = sharedArray<int>(queue, 7, 1);
  queue
      .parallel_for(sycl::range(7, 11, 13), sycl::event(),
                    sycl::reduction(sycl::span<int, 7>(bins.get(), 7), sycl::plus<int>()),
                    [](sycl::item<3> item, auto &bins) {
                      bins[item[0]] += int(item[1] * 100 + item[2]);
                      ++bins[item.get_linear_id() % 7];
                    })
      .wait();
  CHECK(std::vector(&bins[0], &bins[7]) ==
        std::vector<int>(7, 1 + 55 * 100 * 13 + 78 * 11 + 11 * 13));
}

TEST_CASE("reductions over an nd-range share local memory with the kernel") {
  sycl::queue queue(sycl::property::queue::in_order{});
  const sycl::nd_range<2> shapes[] = {{{0, 4}, {1, 4}}, {{5, 15}, {5, 15}}, {{70, 68}, {2, 2}}};
  for (const sycl::nd_range<2> &shape : shapes) {
    const auto sum = sharedArray<unsigned>(queue, 1, 9), bits = sharedArray<unsigned>(queue, 1);
    queue.submit([&](sycl::handler &group) {
      const sycl::local_accessor<unsigned> ids(shape.get_local_range().size(), group);
      group.parallel_for(shape, sycl::reduction(sum.get(), sycl::plus<>(), Initialize),
                         sycl::reduction(bits.get(), sycl::bit_or<>()),
                         [=](sycl::nd_item<2> item, auto &sum, auto &bits) {
                           ids[item.get_local_linear_id()] = unsigned(item.get_global_linear_id());
                           sycl::group_barrier(item.get_group());
                           sum += ids[ids.size() - 1 - item.get_local_linear_id()];
                           bits |= 1u << item.get_local_id(0);
                         });
    });
    queue.wait();
    const size_t size = shape.get_global_range().size();
    CHECK(sum[0] == size * (size - 1) / 2);
    CHECK(bits[0] == (size ? (1u << shape.get_local_range()[0]) - 1 : 0));
  }
}

TEST_CASE("a reduction refuses a large buffer, and initialising without an identity") {
  sycl::queue queue;
  sycl::buffer<int> pair(2);
  Interval interval(0, 0);
  CHECK(errorOf([&] {
          queue.submit([&](sycl::handler &group) { sycl::reduction(pair, group, sycl::plus<>()); });
        }) == sycl::errc::invalid);
  CHECK(errorOf([&] { sycl::reduction(&interval, Hull(), Initialize); }) == sycl::errc::invalid);
}

TEST_CASE("a stream formats values, and keeps each work-item's lines whole") {
  sycl::queue queue;
  const auto linesOf = [&](size_t workItems, size_t capacity) {
    std::istringstream text(standardOutputOf([&] {
      queue
          .submit([&](sycl::handler &group) {
            const sycl::stream out(capacity, 128, group);
            group.parallel_for(workItems, [=](sycl::id<1> i) {
              out << "work-item " << i << ' ' << -3 << ' ' << 1.5f << ' ' << sycl::int2(4, 5) << ' '
                  << sycl::hex << sycl::showbase << 255u << sycl::fixed << sycl::setprecision(2)
                  << sycl::setw(6) << 0.125f * 3 << sycl::endl;
            });
          })
          .wait();
    }));
    std::multiset<std::string> lines;
    for (std::string line; std::getline(text, line);)
      lines.insert(line);
    return lines;
  };
  const auto expected = [](size_t workItems) {
    std::multiset<std::string> lines;
    for (size_t i = 0; i < workItems; ++i)
      lines.insert("work-item {" + std::to_string(i) + "} -3 1.5 {4, 5} 0xff  0.38");
    return lines;
  };
  CHECK(linesOf(50, 4096) == expected(50));

  const auto all = expected(200), some = linesOf(200, 16);
  CHECK(some.size() < all.size());
  CHECK(std::includes(all.begin(), all.end(), some.begin(), some.end()));
}
