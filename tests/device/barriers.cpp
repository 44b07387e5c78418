// Barriers and sub-group functions in control flow that is hard to compile for a CPU.
#include <sycl/sycl.hpp>

#include <doctest/doctest.h>

#include <vector>

namespace {

constexpr size_t Groups = 3;

/// Each work-item has one result of each kind.
class Results {
public:
  Results(sycl::queue &queue, size_t kinds, size_t items)
      : queue(queue), items(items), values(sycl::malloc_shared<unsigned>(kinds * items, queue)) {
    std::fill_n(values, kinds * items, 0);
  }
  ~Results() { sycl::free(values, queue); }

  unsigned *data() const { return values; }
  template <typename Expected> void check(size_t kind, Expected expected) const {
    std::vector<unsigned> wanted;
    for (unsigned item = 0; item < items; ++item)
      wanted.push_back(expected(item));
    CAPTURE(kind);
    CHECK(std::vector<unsigned>(values + kind * items, values + (kind + 1) * items) == wanted);
  }

private:
  sycl::queue &queue;
  size_t items;
  unsigned *values;
};

unsigned sumOf(unsigned begin, unsigned end, unsigned step = 1) {
  unsigned sum = 0;
  for (unsigned i = begin; i < end; i += step)
    sum += i;
  return sum;
}

/// The value of the work-item that is `distance` further on.
template <int Dimensions>
[[gnu::noinline]] unsigned rotate(const sycl::group<Dimensions> &group, unsigned *shared,
                                  unsigned value, unsigned distance) {
  const size_t id = group.get_local_linear_id();
  shared[id] = value;
  sycl::group_barrier(group);
  value = shared[(id + distance) % group.get_local_linear_range()];
  sycl::group_barrier(group);
  return value;
}

} // namespace

TEST_CASE("Barriers work in loops, branches and called functions") {
  constexpr unsigned Size = 2 * 3 * 7, Items = Groups * Size, Table = 300;
  sycl::queue queue;
  const Results results(queue, 6, Items);
  unsigned *out = results.data();
  const unsigned rounds = 5;
  queue.submit([&, rounds = rounds](sycl::handler &handler) {
    const sycl::local_accessor<unsigned> memory(Size, handler);
    handler.parallel_for(
        sycl::nd_range<3>({2 * Groups, 3, 7}, {2, 3, 7}), [=](sycl::nd_item<3> item) {
          const sycl::group<3> group = item.get_group();
          const unsigned id = item.get_local_linear_id(), groupId = item.get_group_linear_id();
          unsigned *shared = &memory[0], *own = out + groupId * Size + id;

          unsigned table[Table];
          for (unsigned i = 0; i < Table; ++i)
            table[i] = id * i;

          // Two values that swap places in each round, and one that is needed from the round
          // before.
          unsigned a = id, b = 1000 + id, previous = 0;
          for (unsigned round = 0; round < rounds; ++round) {
            previous = a;
            a = b;
            b = rotate(group, shared, previous, 1);
          }
          own[0] = a + 3 * b + 7 * previous;

          own[Items] =
              groupId % 2 ? rotate(group, shared, id, 2) : rotate(group, shared, 2 * id, 3);

          unsigned steps = 0;
          for (unsigned outer = 0; outer < rounds; ++outer) {
            if (outer == groupId)
              continue;
            for (unsigned inner = 0;; ++inner) {
              steps += rotate(group, shared, 1, inner);
              if (inner == outer)
                break;
            }
          }
          own[2 * Items] = steps;

          // The work-items learn from local memory when to stop.
          unsigned token = id == 0, hops = 0;
          for (bool arrived = false; !arrived; ++hops) {
            token = rotate(group, shared, token, Size - 1);
            shared[id] = token;
            sycl::group_barrier(group);
            arrived = shared[4 + groupId];
            sycl::group_barrier(group);
          }
          own[3 * Items] = hops;

          own[4 * Items] = table[rotate(group, shared, id, 5) * 7];
          if (groupId == 1)
            return;
          own[5 * Items] = rotate(group, shared, id, groupId + 1);
        });
  });
  queue.wait();

  results.check(0, [](unsigned i) {
    return 1000 + (i + 2) % Size + 3 * ((i + 3) % Size) + 7 * ((i + 2) % Size);
  });
  results.check(1, [](unsigned i) { return i / Size % 2 ? (i + 2) % Size : (i + 3) % Size * 2; });
  results.check(2, [&](unsigned i) { return sumOf(1, rounds + 1) - (i / Size + 1); });
  results.check(3, [](unsigned i) { return 4 + i / Size; });
  results.check(4, [](unsigned i) { return i % Size * ((i + 5) % Size * 7); });
  results.check(5, [](unsigned i) { return i / Size == 1 ? 0 : (i + i / Size + 1) % Size; });
}

TEST_CASE("Loops give the same results however work-items share them") {
  constexpr unsigned Size = 20, Items = Groups * Size, Length = 1000;
  sycl::queue queue;
  const Results results(queue, 3, Items), numbers(queue, 1, Length);
  unsigned *out = results.data(), *in = numbers.data();
  for (unsigned i = 0; i < Length; ++i)
    in[i] = i;
  queue.parallel_for(sycl::nd_range<1>(Items, Size),
                     [=, used = Items - 7, rows = 9U, length = Length](sycl::nd_item<1> item) {
                       const unsigned id = item.get_global_id(0);
                       unsigned strided = 0;
                       for (size_t i = id; i < length; i += item.get_global_range(0))
                         strided += in[i];
                       out[id] = strided;

                       if (id >= used)
                         return;
                       unsigned column = 0;
                       const unsigned *element = in + id;
                       for (unsigned row = 0; row < rows; ++row, element += used)
                         column += *element;
                       out[Items + id] = column;
                       for (unsigned i = 0; i < id % 5; ++i)
                         out[2 * Items + id] += in[id + i];
                     });
  queue.wait();

  constexpr unsigned Used = Items - 7;
  results.check(0, [](unsigned i) { return sumOf(i, Length, Items); });
  results.check(1, [](unsigned i) { return i < Used ? sumOf(i, 9 * Used, Used) : 0; });
  results.check(2, [](unsigned i) { return i < Used ? sumOf(i, i + i % 5) : 0; });
}

TEST_CASE("Sub-groups take paths of their own") {
  constexpr unsigned Size = 96, Items = Groups * Size;
  sycl::queue queue;
  const Results results(queue, 7, Items);
  unsigned *out = results.data();
  queue.submit([&](sycl::handler &handler) {
    const sycl::local_accessor<unsigned> shared(Size, handler);
    handler.parallel_for(sycl::nd_range<1>(Items, Size), [=](sycl::nd_item<1> item) {
      const sycl::sub_group group = item.get_sub_group();
      const unsigned lane = group.get_local_linear_id(), number = group.get_group_linear_id();
      const unsigned size = group.get_local_linear_range(), id = item.get_local_id(0);
      unsigned *own = out + item.get_global_id(0);
      own[0] = lane;
      own[Items] = number;
      own[2 * Items] = size;

      own[3 * Items] = number % 2 ? sycl::reduce_over_group(group, lane, sycl::plus<>())
                                  : sycl::group_broadcast(group, id);

      unsigned value = lane;
      for (unsigned round = 0; round <= number; ++round) {
        if (round % 2) {
          value = sycl::select_from_group(group, value, (lane + 1) % size);
          continue;
        }
        shared[id] = value;
        sycl::group_barrier(group);
        value = shared[id - lane + (lane + 1) % size];
        sycl::group_barrier(group);
      }
      own[4 * Items] = value;

      unsigned rounds = 0;
      while (sycl::any_of_group(group, rounds < lane + number))
        ++rounds;
      shared[id] = rounds;
      own[5 * Items] = rounds;
      sycl::group_barrier(item.get_group());
      own[6 * Items] = shared[Size - 1 - id];
    });
  });
  queue.wait();

  const unsigned *lanes = out, *numbers = out + Items, *sizes = out + 2 * Items;
  const auto rounds = [&](unsigned i) { return sizes[i] - 1 + numbers[i]; };
  results.check(
      3, [&](unsigned i) { return numbers[i] % 2 ? sumOf(0, sizes[i]) : i % Size - lanes[i]; });
  results.check(4, [&](unsigned i) { return (lanes[i] + numbers[i] + 1) % sizes[i]; });
  results.check(5, rounds);
  results.check(6, [&](unsigned i) { return rounds(i / Size * Size + Size - 1 - i % Size); });
}

TEST_CASE("A value that was read before a barrier is not read again after it") {
  constexpr unsigned Size = 8, Items = Groups * Size;
  sycl::queue queue;
  const Results results(queue, 2, Items);
  unsigned *out = results.data();
  queue.submit([&](sycl::handler &handler) {
    const sycl::local_accessor<unsigned> shared(Size, handler);
    handler.parallel_for(sycl::nd_range<1>(Items, Size), [=](sycl::nd_item<1> item) {
      const size_t id = item.get_local_id(0);
      shared[id] = id;
      sycl::group_barrier(item.get_group());
      const unsigned first = shared[0], next = shared[(id + 1) % Size];
      sycl::group_barrier(item.get_group());
      shared[id] = 100;
      sycl::group_barrier(item.get_group());
      out[item.get_global_id(0)] = first + shared[1];
      out[Items + item.get_global_id(0)] = next;
    });
  });
  queue.wait();
  results.check(0, [](unsigned) { return 100U; });
  results.check(1, [](unsigned item) { return (item + 1) % Size; });
}

TEST_CASE("Work-items leave a loop at different times, between barriers") {
  constexpr unsigned Size = 8, Items = Groups * Size;
  sycl::queue queue;
  const Results results(queue, 2, Items);
  unsigned *out = results.data();
  const auto mixed = [](unsigned item, unsigned innerCount) {
    unsigned value = item, rounds = 0;
    do {
      for (unsigned i = 0; i < innerCount; ++i)
        value = value * 31 + i;
      ++rounds;
    } while (rounds <= value % 5);
    return std::pair(value, rounds);
  };
  queue
      .parallel_for(sycl::nd_range<1>(Items, Size),
                    [=, innerCount = 3U](sycl::nd_item<1> item) {
                      const unsigned id = item.get_global_id(0);
                      sycl::group_barrier(item.get_group());
                      const auto [value, rounds] = mixed(id, innerCount);
                      sycl::group_barrier(item.get_group());
                      out[id] = value;
                      out[Items + id] = rounds;
                    })
      .wait();
  results.check(0, [&](unsigned item) { return mixed(item, 3).first; });
  results.check(1, [&](unsigned item) { return mixed(item, 3).second; });
}

[[gnu::noinline]] static unsigned passRoundTwice(sycl::group<1> group,
                                                 unsigned *__restrict shared) {
  const unsigned id = group.get_local_linear_id(), next = (id + 1) % group.get_local_linear_range();
  shared[id] = id;
  sycl::group_barrier(group);
  const unsigned value = shared[next];
  sycl::group_barrier(group);
  shared[id] = value;
  sycl::group_barrier(group);
  return shared[next];
}

TEST_CASE("Work-items pass values to each other through a restrict pointer") {
  constexpr unsigned Size = 8, Items = Groups * Size;
  sycl::queue queue;
  const Results results(queue, 1, Items);
  unsigned *out = results.data();
  queue.submit([&](sycl::handler &handler) {
    const sycl::local_accessor<unsigned> shared(Size, handler);
    handler.parallel_for(sycl::nd_range<1>(Items, Size), [=](sycl::nd_item<1> item) {
      const unsigned value = passRoundTwice(item.get_group(), &shared[0]);
      out[item.get_global_id(0)] = value;
      // With a `printf`, SPIR-V's functions are simplified before they are inlined.
      if (value >= Size)
        sycl::ext::oneapi::experimental::printf("%u is no local id\n", value);
    });
  });
  queue.wait();
  results.check(0, [](unsigned item) { return (item + 2) % Size; });
}

TEST_CASE("A kernel may hold an endless loop that no work-item enters") {
  constexpr unsigned Size = 8, Items = Groups * Size;
  sycl::queue queue;
  const Results results(queue, 1, Items);
  unsigned *out = results.data();
  queue
      .parallel_for(sycl::nd_range<1>(Items, Size),
                    [=](sycl::nd_item<1> item) {
                      if (out[item.get_global_id(0)] != 0)
                        while (true) {
                        }
                      out[item.get_global_id(0)] = item.get_local_id(0);
                    })
      .wait();
  results.check(0, [](unsigned item) { return item % Size; });
}
