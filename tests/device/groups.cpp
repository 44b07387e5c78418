#include "tests/support/kernel_checks.hpp"

#include <sycl/sycl.hpp>

#include <algorithm>
#include <numeric>

using namespace dpcxx::test;
using sycl::id, sycl::range, sycl::memory_order, sycl::memory_scope;

namespace {

static_assert((id(7, 9) * 2 - range(1, 2)) % 5 == id(3, 1) && range(2, 3, 4).size() == 24);
static_assert(id(3) == 3 && 2 < id(3) && (1 << id(1, 2)) == id(2, 4));
static_assert(2.5f * id(3) == 7.5f && id(3) / 2.0 == 1.5 && id(3) < 3.5f && id(3) != 3.5);
static_assert(!sycl::has_known_identity_v<sycl::bit_or<>, float>);

int valueOf(size_t position) { return static_cast<int>(position * 7 % 11) - 3; }

int sumBelow(size_t end) {
  int sum = 0;
  for (size_t i = 0; i < end; ++i)
    sum += valueOf(i);
  return sum;
}

/// Wider than one shuffle.
struct Record {
  long long wide;
  char narrow;
};

/// No collective here is under a condition, since EXPECT evaluates only one in each line.
template <typename Group> void checkCollectives(Group g, Verdicts *verdicts) {
  const size_t me = g.get_local_linear_id(), size = g.get_local_linear_range();
  const int x = valueOf(me);
  const Record last = group_broadcast(g, Record{x * (1LL << 40), static_cast<char>(x)}, size - 1);
  EXPECT(last.wide == valueOf(size - 1) * (1LL << 40) && last.narrow == char(valueOf(size - 1)));
  EXPECT(reduce_over_group(g, x, 100, sycl::plus<>()) == 100 + sumBelow(size));
  EXPECT(inclusive_scan_over_group(g, x, sycl::plus<>()) == sumBelow(me + 1));
  EXPECT(exclusive_scan_over_group(g, static_cast<float>(me), sycl::maximum<>()) ==
         (me == 0 ? -INFINITY : me - 1.0f));
  EXPECT(all_of_group(g, me + 1 < size) == false);
}

/// What a device may do in one instruction. The values differ in sign and in their high bits.
template <typename T, typename Operation> bool foldsInOrder(sycl::sub_group g, Operation op) {
  const auto value = [](size_t i) {
    return static_cast<T>(T(valueOf(i + 1)) * T(1ULL << (sizeof(T) * 8 - 12)));
  };
  const size_t me = g.get_local_linear_id();
  T before = sycl::known_identity_v<Operation, T>, total = before;
  for (size_t i = 0; i < g.get_local_linear_range(); ++i) {
    before = i == me ? total : before;
    total = op(total, value(i));
  }
  const T few[] = {value(0), value(1)};
  const bool results[] = {reduce_over_group(g, value(me), op) == total,
                          inclusive_scan_over_group(g, value(me), op) == op(before, value(me)),
                          exclusive_scan_over_group(g, value(me), op) == before,
                          joint_reduce(g, few, few + 2, op) == op(few[0], few[1])};
  return results[0] && results[1] && results[2] && results[3];
}

template <typename T> void checkAtomic(T *cells, T number, memory_order order) {
  using Atomic = sycl::atomic_ref<T, memory_order::relaxed, memory_scope::device>;
  Atomic(cells[0]).fetch_add(3, order);
  Atomic{cells[0]} -= 1;
  Atomic(cells[1]).fetch_min(number);
  Atomic(cells[2]).fetch_max(number, order, memory_scope::system);
  T expected = Atomic(cells[3]);
  while (!Atomic(cells[3]).compare_exchange_weak(expected, expected + 1)) {
  }
  Atomic(cells[5]).fetch_add(Atomic(cells[4]).exchange(1));
  if constexpr (std::is_integral_v<T>) {
    Atomic{cells[6]} |= T(1) << (number & 15);
    Atomic{cells[7]} ^= 5;
  }
}

template <typename... Types> void checkAtomics(sycl::queue &queue) {
  constexpr int Items = 201;
  struct Cells {
    std::tuple<std::array<Types, 8>...> numbers;
    unsigned legacy;
    Record *cursor;
  };
  const auto storage = sharedArray<Cells>(queue, 1);
  Cells *cells = storage.get();
  std::array<Record, Items> records{};
  cells->cursor = records.data();
  const memory_order order = memory_order::acq_rel;
  const auto update = [=](int i) {
    (checkAtomic(std::get<std::array<Types, 8>>(cells->numbers).data(), Types(i - 50), order), ...);
    atomic_fetch_add(sycl::atomic<unsigned>(sycl::global_ptr<unsigned>(&cells->legacy)), 2);
    sycl::atomic_fence(order, memory_scope::device);
    ++sycl::atomic_ref<Record *, memory_order::relaxed, memory_scope::device>(cells->cursor);
  };
  update(Items - 1);
  queue.parallel_for(Items - 1, update).wait_and_throw();

  const auto compare = [](const auto &got) {
    using T = typename std::decay_t<decltype(got)>::value_type;
    const T low = std::is_signed_v<T> ? T(-50) : 0, high = std::is_signed_v<T> ? 150 : T(-1);
    const T bits = std::is_integral_v<T> ? 0xffff : 0, flipped = std::is_integral_v<T> ? 5 : 0;
    CHECK(got == std::array<T, 8>{2 * Items, low, high, Items, 1, Items - 1, bits, flipped});
  };
  (compare(std::get<std::array<Types, 8>>(cells->numbers)), ...);
  CHECK(cells->legacy == 2 * Items);
  CHECK(cells->cursor == records.data() + Items);
}

} // namespace

TEST_CASE("work-items know where they are, and share local memory") {
  sycl::queue queue;
  const range global(2, 6, 10), local(1, 3, 5);
  const auto storage = sharedArray<size_t>(queue, global.size());
  size_t *cells = storage.get();
  std::iota(cells, cells + global.size(), 0);
  collectVerdicts(queue, [&](Verdicts *verdicts) {
    queue.submit([&](sycl::handler &handler) {
      const sycl::local_accessor<size_t> tile(local.size(), handler);
      handler.parallel_for(sycl::nd_range(global, local), [=](sycl::nd_item<3> item) {
        const sycl::group<3> g = item.get_group();
        const id<3> at = item.get_global_id();
        EXPECT(item.get_nd_range() == sycl::nd_range(global, local));
        EXPECT(at == g.get_group_id() * local + item.get_local_id());
        EXPECT(item.get_global_linear_id() == at[0] * 60 + at[1] * 10 + item.get_global_id(2));
        EXPECT(g.get_group_range() == range(2, 2, 2) && item.get_local_range(1) == 3);

        const size_t first = g.get_group_linear_id(), me = g.get_local_linear_id();
        const sycl::local_ptr<size_t> shared = tile;
        item.async_work_group_copy(shared, sycl::global_ptr<size_t>(cells + first), 15, 8).wait();
        EXPECT(tile[14 - me] == first + 8 * (14 - me));

        using sycl::addrspace_global, sycl::addrspace_local, sycl::access::decorated;
        EXPECT(sycl::address_space_cast<addrspace_local, decorated::no>(&tile[1]) == shared + 1);
        EXPECT(sycl::address_space_cast<addrspace_global, decorated::no>(&tile[0]) == nullptr);
        EXPECT(sycl::address_space_cast<addrspace_global, decorated::yes>(cells).get() == cells);
      });
    });
  });
}

TEST_CASE("work-group collectives match a serial computation") {
  sycl::queue queue;
  constexpr size_t Count = 700;
  const auto storage = sharedArray<int>(queue, 2 * Count);
  int *input = storage.get(), *output = input + Count;
  const size_t largest = queue.get_device().get_info<sycl::info::device::max_work_group_size>();
  for (const size_t width : {size_t(1), size_t(23), std::min<size_t>(largest / 3, 100)}) {
    CAPTURE(width);
    for (size_t i = 0; i < Count; ++i)
      input[i] = valueOf(i);
    collectVerdicts(queue, [&](Verdicts *verdicts) {
      queue.parallel_for(sycl::nd_range<2>({3, width}, {3, width}), [=](sycl::nd_item<2> item) {
        const sycl::group<2> g = item.get_group();
        checkCollectives(g, verdicts);
        EXPECT(joint_reduce(g, input, input + 5, sycl::plus<>()) == sumBelow(5));
        EXPECT(joint_any_of(g, input, input + Count, [](int x) { return x == 7; }));
        joint_exclusive_scan(g, input, input + Count, output, 9, sycl::plus<>());
        joint_inclusive_scan(g, input, input + Count, input, sycl::plus<>());
      });
    });
    size_t wrong = 0;
    for (size_t i = 0; i < Count; ++i)
      wrong += output[i] != 9 + sumBelow(i) || input[i] != sumBelow(i + 1);
    CHECK(wrong == 0);
  }
}

TEST_CASE("sub-group collectives match a serial computation, in a last partial sub-group too") {
  sycl::queue queue;
  const auto sizes = queue.get_device().get_info<sycl::info::device::sub_group_sizes>();
  if (std::count(sizes.begin(), sizes.end(), 32) == 0)
    return;
  collectVerdicts(queue, [&](Verdicts *verdicts) {
    const auto kernel = [=](sycl::nd_item<1> item) [[sycl::reqd_sub_group_size(32)]] {
      const sycl::sub_group g = item.get_sub_group();
      const uint32_t me = g.get_local_linear_id(), size = g.get_local_linear_range();
      EXPECT(g.get_group_id() * 32 + me == item.get_local_id(0) && g.get_group_range()[0] == 3);
      EXPECT(size == (g.get_group_id() == 2 ? 6 : 32) && g.get_max_local_range()[0] == 32);
      checkCollectives(g, verdicts);
      EXPECT(permute_group_by_xor(g, me, 1) == (me ^ 1));
      EXPECT(shift_group_left(g, me, 2) == me + 2 || me + 2 >= size);
      EXPECT(shift_group_right(g, me) == me - 1 || me == 0);
      EXPECT(select_from_group(g, sycl::float3(me), size - 1 - me).z() == size - 1 - me);

      sycl::ext::oneapi::sub_group_mask mask = sycl::ext::oneapi::group_ballot(g, me % 2 == 1);
      EXPECT(mask.count() == size / 2 && mask.find_low() == 1 && mask.find_high() == size - 1);
      mask[0] = true;
      unsigned char bits = 0;
      (~mask << 1).extract_bits(bits);
      EXPECT((bits & 0x3f) == 0x28);
    };
    queue.parallel_for(sycl::nd_range<1>(140, 70), kernel);
  });
}

TEST_CASE("sub-groups fold signed, unsigned, wide and floating-point numbers") {
  sycl::queue queue;
  collectVerdicts(queue, [&](Verdicts *verdicts) {
    queue.parallel_for(sycl::nd_range<1>(70, 70), [=](sycl::nd_item<1> item) {
      const sycl::sub_group g = item.get_sub_group();
      EXPECT(foldsInOrder<int>(g, sycl::minimum<>()));
      EXPECT(foldsInOrder<int>(g, sycl::maximum<int>()));
      EXPECT(foldsInOrder<unsigned>(g, sycl::minimum<>()));
      EXPECT(foldsInOrder<unsigned>(g, sycl::maximum<>()));
      EXPECT(foldsInOrder<unsigned>(g, sycl::bit_and<>()));
      EXPECT(foldsInOrder<int>(g, sycl::bit_xor<>()));
      EXPECT(foldsInOrder<long>(g, sycl::plus<>()));
      EXPECT(foldsInOrder<long>(g, sycl::minimum<>()));
      EXPECT(foldsInOrder<unsigned long>(g, sycl::maximum<>()));
      EXPECT(foldsInOrder<float>(g, sycl::plus<>()));
    });
  });
}

TEST_CASE("work-groups that run at the same time do not share an algorithm's local memory") {
  sycl::queue queue;
  collectVerdicts(queue, [&](Verdicts *verdicts) {
    queue.parallel_for(sycl::nd_range<1>(1 << 20, 64), [=](sycl::nd_item<1> item) {
      const size_t group = item.get_group(0);
      EXPECT(reduce_over_group(item.get_group(), group, sycl::plus<>()) == 64 * group);
    });
  });
}

TEST_CASE("atomics lose no update") {
  sycl::queue queue;
  checkAtomics<int, unsigned, float>(queue);
  if (queue.get_device().has(sycl::aspect::atomic64) && queue.get_device().has(sycl::aspect::fp64))
    checkAtomics<long, unsigned long long, double>(queue);
}
