// Generated commands, from several threads, must leave what they would leave if run one by one.
// They are submitted at once, recorded, or added to a graph, on the CPU's threads and on two mock
// GPUs.
#include "tests/support/mock_gpus.hpp"

#include <doctest/doctest.h>
#include <sycl/buffer.hpp>
#include <sycl/ext/oneapi/experimental/graph.hpp>
#include <sycl/host_accessor.hpp>
#include <sycl/usm.hpp>

#include <array>
#include <cstdlib>
#include <cstring>
#include <optional>
#include <random>
#include <thread>
#include <vector>

namespace graphs = sycl::ext::oneapi::experimental;

namespace {

/// Enough slots that reading the whole buffer takes a sweep.
constexpr size_t Slots = 12, SlotSize = 128, Size = Slots * SlotSize;
using Bytes = std::array<unsigned char, Size>;

/// One slot or all, of the buffer or of the USM allocation.
struct Place {
  bool isBuffer;
  size_t first, count;

  size_t offset() const { return first * SlotSize; }
  size_t size() const { return count * SlotSize; }
  bool overlapsInUsm(const Place &other) const {
    return !isBuffer && !other.isBuffer && first < other.first + other.count &&
           other.first < first + count;
  }
};

struct Operation {
  enum Kind { Fill, Copy, Mix, Nothing } kind;
  Place to, from;
  unsigned char value;
  /// The earlier operations that it conflicts with in USM. Accessors order the rest.
  std::vector<size_t> after = {};
};

void mix(unsigned char *to, const unsigned char *from, size_t size, unsigned char value) {
  for (size_t i = 0; i < size; ++i)
    to[i] = to[i] * 3 + from[i] + value + i;
}

std::vector<Operation> generate(std::mt19937 &random) {
  std::vector<Operation> operations;
  const bool usesBuffer = random() % 4 != 0, usesHost = random() % 3 != 0;
  for (size_t left = 1 + random() % 48; left != 0; --left) {
    const size_t count = usesBuffer && random() % 5 == 0 ? Slots : 1, first = random() % Slots;
    const Place to = {usesBuffer && random() % (count == 1 ? 2 : 8) == 0,
                      first % (Slots - count + 1), count};
    const Place from = count == 1 ? Place{usesBuffer && random() % 2 == 0,
                                          (first + 1 + random() % (Slots - 1)) % Slots, 1}
                                  : Place{!to.isBuffer, 0, Slots};
    Operation next = {Operation::Kind(random() % 16 == 0 ? 3 : random() % (usesHost ? 3 : 2)), to,
                      from, uint8_t(random())};
    for (size_t index = 0; index < operations.size(); ++index)
      if (const Operation &earlier = operations[index]; earlier.to.overlapsInUsm(to) ||
                                                        earlier.to.overlapsInUsm(from) ||
                                                        earlier.from.overlapsInUsm(to))
        next.after.push_back(index);
    operations.push_back(std::move(next));
  }
  return operations;
}

/// The buffer's contents come second.
void runSerially(const std::vector<Operation> &operations, std::array<Bytes, 2> &memory) {
  for (const auto &[kind, to, from, value, after] : operations) {
    unsigned char *const output = &memory[to.isBuffer][to.offset()],
                         *const input = &memory[from.isBuffer][from.offset()];
    if (kind == Operation::Fill)
      std::memset(output, value, to.size());
    else if (kind == Operation::Copy)
      std::memcpy(output, input, to.size());
    else if (kind == Operation::Mix)
      mix(output, input, to.size(), value);
  }
}

class Memory {
public:
  Memory(const std::array<Bytes, 2> &contents, const sycl::queue &gpu)
      : gpu(gpu), usm(sycl::malloc_host<unsigned char>(Size, gpu)),
        whole(contents[1].begin(), contents[1].end()) {
    std::memcpy(usm, contents[0].data(), Size);
    for (size_t slot = 0; slot < Slots; ++slot)
      slots.emplace_back(whole, slot * SlotSize, SlotSize);
  }
  ~Memory() { sycl::free(usm, gpu); }

  void describe(const Operation &operation, sycl::handler &group) {
    const auto &[kind, to, from, value, after] = operation;
    unsigned char *const output = usm + to.offset(), *const input = usm + from.offset();
    if (kind == Operation::Fill && to.isBuffer)
      group.fill(sycl::accessor(bufferOf(to), group, sycl::write_only, sycl::no_init), value);
    else if (kind == Operation::Fill)
      group.memset(output, value, to.size());
    else if (kind == Operation::Copy && to.isBuffer && from.isBuffer)
      group.copy(sycl::accessor(bufferOf(from), group, sycl::read_only),
                 sycl::accessor(bufferOf(to), group));
    else if (kind == Operation::Copy && to.isBuffer)
      group.copy(input, sycl::accessor(bufferOf(to), group));
    else if (kind == Operation::Copy && from.isBuffer)
      group.copy(sycl::accessor(bufferOf(from), group, sycl::read_only), output);
    else if (kind == Operation::Copy)
      group.memcpy(output, input, to.size());
    else if (kind == Operation::Mix)
      describeMix(operation, group);
  }

  std::array<Bytes, 2> contents() {
    std::array<Bytes, 2> result;
    std::memcpy(result[0].data(), usm, Size);
    std::memcpy(result[1].data(), sycl::host_accessor(whole, sycl::read_only).get_pointer(), Size);
    return result;
  }

private:
  sycl::buffer<unsigned char> &bufferOf(const Place &place) {
    return place.count == 1 ? slots[place.first] : whole;
  }

  void describeMix(const Operation &operation, sycl::handler &group) {
    sycl::accessor<unsigned char, 1, sycl::access_mode::read_write, sycl::target::host_task> output;
    sycl::accessor<unsigned char, 1, sycl::access_mode::read, sycl::target::host_task> input;
    if (operation.to.isBuffer)
      output = {bufferOf(operation.to), group};
    if (operation.from.isBuffer)
      input = {bufferOf(operation.from), group};
    group.host_task(
        [=, usm = usm, to = operation.to, from = operation.from, value = operation.value] {
          mix(to.isBuffer ? &output[0] : usm + to.offset(),
              from.isBuffer ? &input[0] : usm + from.offset(), to.size(), value);
        });
  }

  const sycl::queue gpu;
  unsigned char *const usm;
  sycl::buffer<unsigned char> whole;
  std::vector<sycl::buffer<unsigned char>> slots;
};

using Queues = std::vector<sycl::queue>;
using Graph = graphs::command_graph<>;

std::vector<sycl::event> submitAll(const std::vector<Operation> &operations, Memory &memory,
                                   Queues queues, std::mt19937 &random) {
  std::vector<sycl::event> events;
  for (const Operation &operation : operations) {
    sycl::queue &queue = queues[random() % queues.size()];
    if (random() % 16 == 0)
      queue.ext_oneapi_submit_barrier();
    events.push_back(queue.submit([&](sycl::handler &group) {
      for (const size_t each : operation.after)
        group.depends_on(events[each]);
      memory.describe(operation, group);
    }));
  }
  return events;
}

Graph emptyGraph(const sycl::queue &queue) {
  return {queue, graphs::property::graph::assume_buffer_outlives_graph()};
}

/// Some operations become sub-graphs, and the edges come last.
Graph addAll(const std::vector<Operation> &operations, Memory &memory, const sycl::queue &queue,
             std::mt19937 &random) {
  Graph graph = emptyGraph(queue);
  std::vector<graphs::node> nodes;
  for (const Operation &operation : operations) {
    const auto describe = [&](sycl::handler &group) { memory.describe(operation, group); };
    if (random() % 8 != 0) {
      nodes.push_back(graph.add(describe));
      continue;
    }
    Graph inner = emptyGraph(queue);
    inner.add(describe, graphs::property::node::depends_on(inner.add()));
    nodes.push_back(
        graph.add([&](sycl::handler &group) { group.ext_oneapi_graph(inner.finalize()); }));
  }
  for (size_t index = operations.size(); index-- != 0;)
    for (const size_t each : operations[index].after)
      graph.make_edge(nodes[each], nodes[index]);
  return graph;
}

Graph recordAll(const std::vector<Operation> &operations, Memory &memory, const sycl::queue &queue,
                std::mt19937 &random) {
  Graph graph = emptyGraph(queue);
  const sycl::device device = queue.get_device();
  const Queues sources = {sycl::queue(device), sycl::queue(device),
                          sycl::queue(device, sycl::property::queue::in_order())};
  graph.begin_recording(sources);
  submitAll(operations, memory, sources, random);
  graph.end_recording();
  return graph;
}

/// `shared` has two queues for each device, the last of which is a GPU.
void check(unsigned seed, const Queues &shared) {
  std::mt19937 random(seed);
  const std::vector<Operation> operations = generate(random);
  std::array<Bytes, 2> expected;
  for (Bytes &bytes : expected)
    std::ranges::generate(bytes, [&] { return uint8_t(random()); });
  Memory memory(expected, shared.back());
  if (seed % 3 == 0) {
    sycl::event::wait(submitAll(operations, memory, shared, random));
    runSerially(operations, expected);
  } else {
    const size_t first = random() % shared.size() / 2 * 2;
    std::optional graph =
        (seed % 3 == 1 ? addAll : recordAll)(operations, memory, shared[first], random).finalize();
    sycl::event last;
    for (size_t runs = 1 + random() % 3; runs != 0; --runs) {
      last = sycl::queue(shared[first + random() % 2]).ext_oneapi_graph(*graph);
      runSerially(operations, expected);
    }
    if (random() % 2 == 0)
      graph.reset();
    last.wait_and_throw();
  }
  CHECK_MESSAGE((memory.contents() == expected), "seed ", seed);
}

} // namespace

TEST_CASE("generated commands and graphs from several threads agree with a serial reference") {
  dpcxx::test::setMock("DEVICES", "2");
  setenv("ONEAPI_DEVICE_SELECTOR", ("native_cpu:*;" + dpcxx::test::mockBackend() + ":*").c_str(),
         1);
  Queues shared;
  for (const auto type : {sycl::info::device_type::cpu, sycl::info::device_type::gpu})
    for (const sycl::device &device : sycl::device::get_devices(type)) {
      shared.emplace_back(device);
      shared.emplace_back(device, sycl::property::queue::in_order());
    }
  REQUIRE(shared.size() == 6);

  const char *const asked = std::getenv("DPCXX_TEST_GRAPHS");
  const unsigned threadCount = 8, seeds = asked ? std::atoi(asked) : 480;
  std::vector<std::jthread> threads;
  threads.reserve(threadCount);
  for (unsigned first = 0; first < threadCount; ++first)
    threads.emplace_back([&, first] {
      for (unsigned seed = first; seed < seeds; seed += threadCount)
        check(seed, shared);
    });
  threads.clear();
  CHECK(dpcxx::test::mock().calls("launchInstance") != 0);
}
