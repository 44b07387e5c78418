// What every group function promises beside its result: it is a barrier of its group, it may
// follow any other at once, and the whole group gets one answer.
#include "tests/support/kernel_checks.hpp"

#include <sycl/sycl.hpp>

using namespace dpcxx::test;
using sycl::nd_item, sycl::nd_range, sycl::plus;

namespace {

/// More than one batch of the work-group algorithms where the device allows it, and no multiple of
/// a sub-group.
size_t awkwardSize(const sycl::queue &queue) {
  const size_t largest = queue.get_device().get_info<sycl::info::device::max_work_group_size>();
  return std::min<size_t>(largest - 3, 293);
}

bool hasSubGroupsOf32(const sycl::queue &queue) {
  const auto sizes = queue.get_device().get_info<sycl::info::device::sub_group_sizes>();
  return std::count(sizes.begin(), sizes.end(), 32) != 0;
}

/// Each work-item writes one cell before `function`, and finds the write of the work-item opposite
/// after it. The two halves of `cells` take turns, so no other barrier is needed.
template <typename Group> class Mailbox {
public:
  Mailbox(Group g, int *cells)
      : me(g.get_local_linear_id()), size(g.get_local_linear_range()), cells(cells) {}

  template <typename Function> bool isOrderedBy(Function function) {
    ++round;
    int *half = cells + round % 2 * size;
    half[size - 1 - me] = round;
    const bool isRight = function(half, half + size, round);
    return half[me] == round && isRight;
  }

private:
  int me, size, round = 0;
  int *cells;
};

#define EXPECT_BARRIER(...)                                                                        \
  EXPECT(mailbox.isOrderedBy([&]([[maybe_unused]] int *first, [[maybe_unused]] int *last,          \
                                 [[maybe_unused]] int round) { return __VA_ARGS__; }))

template <typename Group>
void checkBarriers(Group g, Mailbox<Group> &mailbox, int *sums, Verdicts *verdicts) {
  const int me = g.get_local_linear_id(), size = g.get_local_linear_range();
  EXPECT_BARRIER(group_broadcast(g, me, size - 1) == size - 1);
  EXPECT_BARRIER(any_of_group(g, me == 0));
  EXPECT_BARRIER(all_of_group(g, first + me, [=](const int *cell) { return *cell == round; }));
  EXPECT_BARRIER(reduce_over_group(g, 1, plus<>()) == size);
  EXPECT_BARRIER(exclusive_scan_over_group(g, 1, plus<>()) == me);
  EXPECT_BARRIER(joint_none_of(g, first, last, [=](int cell) { return cell != round; }));
  EXPECT_BARRIER(joint_reduce(g, first, last, plus<>()) == size * round);
  EXPECT_BARRIER(joint_reduce(g, first, first, 7, plus<>()) == 7);
  EXPECT_BARRIER(joint_inclusive_scan(g, first, last, sums, plus<>())[-1] == size * round);
  EXPECT_BARRIER(joint_exclusive_scan(g, first, first, sums, plus<>()) == sums);
  EXPECT_BARRIER(group_barrier(g, sycl::memory_scope::device), true);
}

/// `a * x + b`. Composing these is associative, but not commutative.
template <size_t Padding> struct Affine {
  unsigned a, b;
  char padding[Padding];
};

struct Compose {
  template <typename Map> Map operator()(const Map &f, const Map &g) const {
    return {f.a * g.a, g.a * f.b + g.b, {}};
  }
};

template <typename Map, typename Group> void checkComposition(Group g, Verdicts *verdicts) {
  const auto mapOf = [](size_t i) { return Map{unsigned(2 * i + 3), unsigned(i), {}}; };
  const size_t me = g.get_local_linear_id();
  unsigned upToMe = 0, total = 0;
  for (size_t i = 0; i < g.get_local_linear_range(); ++i) {
    total = total * unsigned(2 * i + 3) + unsigned(i);
    upToMe = i == me ? total : upToMe;
  }
  EXPECT(inclusive_scan_over_group(g, mapOf(me), Compose()).b == upToMe);
  EXPECT(reduce_over_group(g, mapOf(me), Compose()).b == total);
}

template <typename Group> bool isSameForAll(Group g, float x) {
  const auto bits = sycl::bit_cast<uint32_t>(x);
  return group_broadcast(g, bits) == bits;
}

} // namespace

TEST_CASE("each work-group function is a barrier") {
  sycl::queue queue;
  const size_t size = awkwardSize(queue);
  const auto storage = sharedArray<int>(queue, size);
  int *global = storage.get();
  collectVerdicts(queue, [&](Verdicts *verdicts) {
    queue.submit([&](sycl::handler &handler) {
      const sycl::local_accessor<int> cells(3 * size, handler);
      handler.parallel_for(nd_range<1>(size, size), [=](nd_item<1> item) {
        const sycl::group<1> g = item.get_group();
        Mailbox mailbox(g, &cells[0]);
        checkBarriers(g, mailbox, &cells[2 * size], verdicts);
        EXPECT_BARRIER(g.wait_for(g.async_work_group_copy(sycl::global_ptr<int>(global),
                                                          sycl::local_ptr<int>(first), size)),
                       global[0] == round && global[size - 1] == round);
        EXPECT_BARRIER(sycl::ext::oneapi::group_local_memory_for_overwrite<int>(g), true);
      });
    });
  });
}

TEST_CASE("each sub-group function is a barrier, and has one result") {
  sycl::queue queue;
  if (!hasSubGroupsOf32(queue)) {
    MESSAGE("skipped: the device has no sub-groups of 32");
    return;
  }
  collectVerdicts(queue, [&](Verdicts *verdicts) {
    queue.submit([&](sycl::handler &handler) {
      const sycl::local_accessor<int, 2> cells({3, 96}, handler);
      const auto kernel = [=](nd_item<1> item) [[sycl::reqd_sub_group_size(32)]] {
        const sycl::sub_group g = item.get_sub_group();
        const int me = g.get_local_linear_id();
        int *row = &cells[g.get_group_linear_id()][0];
        Mailbox mailbox(g, row);
        checkBarriers(g, mailbox, row + 64, verdicts);
        EXPECT_BARRIER(shift_group_left(g, round, 0) == round);
        EXPECT_BARRIER(shift_group_right(g, round, 0) == round);
        EXPECT_BARRIER(permute_group_by_xor(g, me, 1) == (me ^ 1));
        EXPECT_BARRIER(select_from_group(g, me, 2) == 2);
        EXPECT_BARRIER(sycl::ext::oneapi::group_ballot(g, me == 1).count() == 1);

        const float x = 1.0f / float(me + 2 + verdicts->one);
        EXPECT(isSameForAll(g, reduce_over_group(g, me == 3 ? NAN : x, sycl::minimum<>())));
        EXPECT(isSameForAll(g, reduce_over_group(g, me % 2 ? 0.0f : -0.0f, sycl::maximum<>())));
        EXPECT(isSameForAll(g, reduce_over_group(g, x * (me % 2 ? x : -x), plus<>())));
        checkComposition<Affine<4>>(g, verdicts);
      };
      handler.parallel_for(nd_range<1>(70, 70), kernel);
    });
  });
}

TEST_CASE("work-group functions follow each other at once, in a loop and with any types") {
  sycl::queue queue;
  const size_t size = awkwardSize(queue);
  collectVerdicts(queue, [&](Verdicts *verdicts) {
    queue.parallel_for(nd_range<1>(2 * size, size), [=](nd_item<1> item) {
      const sycl::group<1> g = item.get_group();
      const int me = g.get_local_linear_id();
      for (int round = 1; round <= 3 * verdicts->one; ++round)
        EXPECT(inclusive_scan_over_group(g, round, plus<>()) == round * (me + 1));
      for (int round = 1; round <= 3 * verdicts->one; ++round) {
        EXPECT(reduce_over_group(g, float(round), plus<>()) == float(round * size));
        EXPECT(group_broadcast(g, char(me), round) == round);
        EXPECT(exclusive_scan_over_group(g, long(round), plus<>()) == long(round) * me);
      }
      for (int round = 1; round <= 3 * verdicts->one; ++round)
        EXPECT(*sycl::ext::oneapi::group_local_memory<int>(g, round) == round);
    });
  });
}

// SYCL leaves this undefined, but programs that were written for GPUs do it.
TEST_CASE("whole sub-groups may reach one broadcast through different calls") {
  sycl::queue queue;
  if (queue.get_backend() == sycl::backend::opencl) {
    MESSAGE("skipped: on OpenCL the driver decides what barriers in two branches do");
    return;
  }
  collectVerdicts(queue, [&](Verdicts *verdicts) {
    queue.parallel_for(nd_range<1>(64, 64), [=](nd_item<1> item) {
      const int me = item.get_local_id(0);
      if (me < 32)
        EXPECT(group_broadcast(item.get_group(), me + 5) == 5);
      else
        EXPECT(group_broadcast(item.get_group(), unsigned(me)) == 5);
    });
  });
}

TEST_CASE("work-group algorithms keep the order of their operands, however large those are") {
  sycl::queue queue;
  collectVerdicts(queue, [&](Verdicts *verdicts) {
    queue.parallel_for(nd_range<1>(70, 70), [=](nd_item<1> item) {
      checkComposition<Affine<4>>(item.get_group(), verdicts);
      checkComposition<Affine<256>>(item.get_group(), verdicts);
    });
  });
}
