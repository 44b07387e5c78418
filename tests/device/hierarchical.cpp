// Hierarchical kernels: what runs once, what is shared, and what each work-item has to itself.
#include "tests/support/kernel_checks.hpp"

using namespace dpcxx::test;
using sycl::group;
using sycl::h_item;
using sycl::range;
using sycl::access::address_space;

namespace {

template <typename T, address_space Space = address_space::generic_space>
using Atomic = sycl::atomic_ref<T, sycl::memory_order::relaxed, sycl::memory_scope::device, Space>;

template <typename... Arguments> void launch(sycl::queue &queue, const Arguments &...arguments) {
  queue.submit([&](sycl::handler &handler) { handler.parallel_for_work_group(arguments...); })
      .wait();
}

bool isLocal(int *address) {
  return sycl::address_space_cast<address_space::local_space, sycl::access::decorated::no>(
             address) != nullptr;
}

struct Summary {
  int sum, steps, padding[6];
};

[[gnu::noinline]] Summary sumOf(group<1> g, int *values) {
  Summary summary = {};
  for (size_t half = g.get_local_range(0) / 2; half > 0; half /= 2) {
    g.parallel_for_work_item(range(half), [&](h_item<1> item) {
      values[item.get_local_id(0)] += values[item.get_local_id(0) + half];
    });
    ++summary.steps;
  }
  summary.sum = values[0];
  return summary;
}

[[gnu::always_inline]] inline Summary withScratch(Summary summary, int one) {
  int scratch[8];
  for (int i = 0; i < 3; ++i)
    scratch[i * one] = summary.sum + i;
  summary.sum = scratch[2 * one];
  return summary;
}

struct Counted {
  ~Counted() {
    if (ends)
      Atomic<int>(*ends) += value;
  }
  int value = 7;
  int *ends = nullptr;
};

[[gnu::noinline]] int &firstOf(sycl::private_memory<int[2], 2> &memory, const h_item<2> &item) {
  return memory(item)[0];
}

} // namespace

TEST_CASE("code at work-group scope runs once, and its variables are in local memory") {
  sycl::queue queue;
  const auto visits = sharedArray<int>(queue, 3);
  const int captured[3] = {10, 20, 30};
  collectVerdicts(queue, [&](Verdicts *verdicts) {
    launch(queue, range(3), range(64), [=, visits = visits.get()](group<1> g) {
      const int ticket = Atomic<int>(visits[g[0]]).fetch_add(5);
      int values[64], last = -1, bins[2] = {};
      const int *chosen = nullptr;
      g.parallel_for_work_item([&](h_item<1> item) {
        const int id = int(item.get_local_id(0));
        values[id] = id + ticket;
        ++Atomic<int, address_space::local_space>(bins[id % 2]);
        if (id == 63) {
          last = id;
          chosen = &captured[g[0]];
        }
      });
      EXPECT(last == 63 && bins[0] == 32 && bins[1] == 32);
      const Summary summary = sumOf(g, values);
      g.parallel_for_work_item([=, &values](h_item<1>) {
        EXPECT(isLocal(values));
        EXPECT(summary.sum == 63 * 32 && summary.steps == 6);
        EXPECT(*chosen == 10 + 10 * int(g[0]));
      });
      ++visits[g[0]];
    });
  });
  CHECK(std::count(visits.get(), visits.get() + 3, 6) == 3);
}

TEST_CASE("work-items follow the branches that their group takes") {
  sycl::queue queue;
  constexpr int Groups = 6, Size = 5;
  const auto algorithm = [](int number, int *log, auto forEachItem) {
    int state[Size] = {}, total = 0;
    for (int round = 0; round < 9; ++round) {
      switch ((log[0] += number + 1) % 4) {
      case 0:
        continue;
      case 1:
        forEachItem([&](size_t id) { state[id] += round + int(id); });
        break;
      case 2:
        total += state[round % Size] + log[1]++;
        [[fallthrough]];
      default:
        forEachItem([&](size_t id) { state[id] = state[id] * 2 + total; });
      }
      if (state[1] > 40 * number)
        return;
      for (const int value : state)
        log[2] += value;
    }
    log[3] = total;
  };
  const auto logs = sharedArray<int>(queue, 4 * Groups);
  launch(queue, range(Groups), range(Size), [=, logs = logs.get()](group<1> g) {
    algorithm(int(g[0]), logs + 4 * g[0], [&](auto visit) {
      g.parallel_for_work_item([&](h_item<1> item) { visit(item.get_local_id(0)); });
    });
  });
  std::vector<int> expected(4 * Groups);
  for (int number = 0; number < Groups; ++number)
    algorithm(number, &expected[4 * number], [](auto visit) {
      for (size_t id = 0; id < Size; ++id)
        visit(id);
    });
  CHECK(std::equal(expected.begin(), expected.end(), logs.get()));
}

TEST_CASE("private memory belongs to each physical work-item") {
  sycl::queue queue;
  const auto ends = sharedArray<int>(queue, 1);
  collectVerdicts(queue, [&](Verdicts *verdicts) {
    launch(queue, range(2, 2), range(2, 3), [=, ends = ends.get()](group<2> g) {
      size_t shared[6];
      sycl::private_memory<int[2], 2> memories[2] = {g, g};
      sycl::private_memory<Counted, 2> counted(g);
      g.parallel_for_work_item([&](h_item<2> item) {
        shared[item.get_local().get_linear_id()] = item.get_global().get_linear_id();
        firstOf(memories[0], item) = 100;
        firstOf(memories[1], item) = 0;
        counted(item).ends = ends;
      });
      g.parallel_for_work_item(range(2, 4),
                               [&](h_item<2> item) { ++firstOf(memories[verdicts->one], item); });
      g.parallel_for_work_item([&](h_item<2> item) {
        EXPECT(shared[5] == (g[0] * 2 + 1) * 6 + g[1] * 3 + 2);
        EXPECT(memories[0](item)[0] == 100);
        EXPECT(memories[1](item)[0] == (item.get_local_id(1) == 0 ? 2 : 1));
      });
    });
  });
  CHECK(ends[0] == 7 * 24);
}

TEST_CASE("a logical range is covered once, in groups of any size") {
  sycl::queue queue;
  constexpr size_t Count = 3 * 5 * 11;
  const auto input = sharedArray<int>(queue, Count, 3), output = sharedArray<int>(queue, 2);
  launch(queue, range(2, 1, 1), [input = input.get(), output = output.get()](group<3> g) {
    int tile[Count];
    g.async_work_group_copy(sycl::raw_local_ptr<int>(tile), sycl::raw_global_ptr<int>(input), Count)
        .wait();
    g.parallel_for_work_item(range(3, 5, 11), [&](h_item<3> item) {
      tile[item.get_local().get_linear_id()] += int(item.get_local_id(2));
    });
    Summary summary = {};
    for (const int value : tile)
      summary.sum += value;
    output[g[0]] = withScratch(summary, input[0] / 3).sum;
  });
  CHECK(output[0] == 3 * Count + 15 * 55 + 2);
  CHECK(output[1] == output[0]);
}
