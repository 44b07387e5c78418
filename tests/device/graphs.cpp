// Command graphs, and the other extensions of queues.
#include <doctest/doctest.h>
#include <sycl/sycl.hpp>

#include "tests/support/error_of.hpp"
#include "tests/support/kernel_checks.hpp"

#include <unistd.h>

#include <fstream>
#include <future>
#include <string>
#include <vector>

namespace ext = sycl::ext::oneapi::experimental;
namespace settings = ext::property::graph;
using dpcxx::test::errorOf;
using dpcxx::test::sharedArray;
using ext::property::node::depends_on;
using sycl::errc;
using sycl::handler;
using sycl::usm::alloc;

namespace {

const sycl::property::queue::in_order InOrder;

/// One kernel for most tests, since each costs a compilation on OpenCL.
struct Append {
  int *numbers;
  int digit;
  void operator()(sycl::id<1> index) const { numbers[index] = numbers[index] * 10 + digit; }
};

auto append(int *numbers, int digit, size_t count = 1) {
  return [=](handler &group) { group.parallel_for(sycl::range(count), Append{numbers, digit}); };
}

auto appendOnHost(int *number, int digit) {
  return [=](handler &group) { group.host_task([=] { Append{number, digit}(0); }); };
}

} // namespace

TEST_CASE("a recorded graph runs each time that it is submitted, with the memory of that time") {
  sycl::queue queue(InOrder), other;
  int *const device = sycl::malloc_device<int>(2, queue);
  std::vector<int> host = {1, 2};
  ext::command_graph graph(queue);
  graph.begin_recording(queue);
  queue.copy(host.data(), device, 2);
  const sycl::event kernel = queue.submit(append(device, 3, 2));
  other.copy(device, host.data(), 2, kernel);
  CHECK(other.ext_oneapi_get_state() == ext::queue_state::recording);
  CHECK(other.ext_oneapi_get_graph() == graph);
  graph.end_recording();
  CHECK(ext::node::get_node_from_event(kernel).get_successors().at(0).get_type() ==
        ext::node_type::memcpy);

  const auto executable = graph.finalize();
  CHECK(host == std::vector{1, 2});
  queue.ext_oneapi_graph(executable).wait();
  CHECK(host == std::vector{13, 23});
  host[0] = 4;
  other.ext_oneapi_graph(executable).wait();
  CHECK(host == std::vector{43, 233});
  sycl::free(device, queue);
}

TEST_CASE("edges order kernels, host tasks and sub-graphs, and one run follows another") {
  sycl::queue queue;
  const auto numbers = sharedArray<int>(queue, 2);
  ext::command_graph inner(queue), graph(queue);
  inner.add(append(&numbers[0], 4), depends_on(inner.add(appendOnHost(&numbers[0], 3))));
  const ext::node last =
      graph.add([&](handler &group) { group.ext_oneapi_graph(inner.finalize()); });
  const ext::node first = graph.add(append(&numbers[0], 1, 2));
  graph.make_edge(graph.add(append(&numbers[0], 2), depends_on(first)), last);
  graph.add(append(&numbers[1], 5), depends_on(first));
  graph.add(append(&numbers[1], 6), ext::property::node::depends_on_all_leaves());
  CHECK(graph.get_root_nodes() == std::vector{first});

  const auto executable = graph.finalize();
  ext::execute_graph(queue, executable);
  ext::execute_graph(queue, executable);
  queue.wait();
  CHECK(numbers[0] == 12341234);
  CHECK(numbers[1] == 156156);

  const std::string path = "/tmp/dpcxx-graph-" + std::to_string(getpid()) + ".dot";
  graph.print_graph(path, true);
  std::string text;
  std::getline(std::ifstream(path), text, '\0');
  std::remove(path.c_str());
  for (const char *part : {"digraph", "0: subgraph", "Append", "2 -> 0;"})
    CHECK_MESSAGE(text.find(part) != std::string::npos, part);
}

TEST_CASE("accessors give edges, and reductions side by side keep apart") {
  constexpr int Count = 1 << 16;
  sycl::queue queue;
  const auto sums = sharedArray<int>(queue, 64);
  sycl::buffer<int> buffer(Count);
  ext::command_graph graph(queue, settings::assume_buffer_outlives_graph());
  const ext::node fill = graph.add([&](handler &group) {
    group.fill(sycl::accessor(buffer, group, sycl::range(Count - 1)), 1);
  });
  for (int factor = 1; factor <= 3; ++factor)
    graph.add([&](handler &group) {
      const sycl::accessor values(buffer, group, sycl::read_only);
      ext::parallel_for(
          group, sycl::range(Count), [=](sycl::id<1> i, auto &sum) { sum += factor * values[i]; },
          sycl::reduction(&sums[factor], sycl::plus<>()));
    });
  CHECK(fill.get_successors().size() == 3);
  const auto executable = graph.finalize();
  for (const int lastValue : {0, 2}) {
    sycl::host_accessor(buffer, sycl::write_only)[Count - 1] = lastValue;
    queue.ext_oneapi_graph(executable);
  }
  queue.wait();
  CHECK(std::vector(&sums[1], &sums[4]) == std::vector{2 * Count, 4 * Count, 6 * Count});
}

TEST_CASE("an update changes later runs only") {
  sycl::queue queue(InOrder);
  const auto numbers = sharedArray<int>(queue, 2);
  ext::command_graph graph(queue), source(queue);
  ext::dynamic_command_group choices(graph, {append(numbers.get(), 1), append(numbers.get(), 2)});
  ext::node node = graph.add(choices);
  auto executable = graph.finalize(settings::updatable());

  std::promise<void> gate;
  queue.submit(
      [&](handler &group) { group.host_task([opened = gate.get_future()] { opened.wait(); }); });
  choices.set_active_index(1);
  queue.ext_oneapi_graph(executable);
  executable.update(node);
  queue.ext_oneapi_graph(executable);
  gate.set_value();
  queue.wait();
  node.update_range(sycl::range(2));
  executable.update({node});
  queue.ext_oneapi_graph(executable).wait();
  source.add(append(numbers.get(), 3, 2));
  executable.update(source);
  queue.ext_oneapi_graph(executable).wait();
  CHECK(numbers[0] == 1223);
  CHECK(numbers[1] == 23);
}

TEST_CASE("each misuse of a graph throws") {
  sycl::queue queue(InOrder);
  const auto number = sharedArray<int>(queue, 1);
  const auto kernel = append(number.get(), 1);
  const auto isInvalid = [](const std::function<void()> &call) {
    return errorOf(call) == errc::invalid;
  };
  ext::command_graph graph(queue), other(queue, settings::assume_buffer_outlives_graph());
  ext::node first = graph.add(kernel), second = graph.add(depends_on(first));
  CHECK(isInvalid([&] { graph.make_edge(second, first); }));
  CHECK(isInvalid([&] { graph.make_edge(first, first); }));
  CHECK(isInvalid([&] { other.make_edge(first, second); }));
  CHECK(isInvalid([&] { second.update_range(sycl::range(1)); }));
  CHECK(isInvalid([&] { first.update_range(sycl::range(1, 1)); }));
  CHECK(isInvalid([&] { graph.finalize().update(first); }));
  CHECK(isInvalid([&] { graph.finalize(settings::updatable()).update(other); }));
  CHECK(isInvalid([&] { other.finalize(settings::updatable()).update(first); }));
  CHECK(isInvalid([&] { ext::dynamic_command_group(graph, {kernel, appendOnHost(nullptr, 0)}); }));
  CHECK(isInvalid([&] { graph.print_graph("graph.txt"); }));
  CHECK(isInvalid([&] { queue.ext_oneapi_get_graph(); }));
  CHECK(isInvalid([&] {
    sycl::queue(sycl::context(queue.get_device()), queue.get_device())
        .ext_oneapi_graph(graph.finalize());
  }));
  ext::dynamic_parameter parameter(graph, 1);
  const auto withParameter = [&](handler &group) { group.set_arg(0, parameter), kernel(group); };
  CHECK(isInvalid([&] { queue.submit(withParameter); }));
  CHECK(errorOf([&] { graph.add(withParameter); }) == errc::feature_not_supported);

  sycl::buffer<int> plain(1), writtenBack(number.get(), 1);
  const sycl::event outside = queue.ext_oneapi_submit_barrier();
  CHECK(isInvalid([&] { graph.add([&](handler &group) { group.require(plain.get_access()); }); }));
  other.begin_recording(queue);
  const sycl::event recorded = queue.fill(plain.get_access(), 1);
  CHECK(isInvalid([&] { queue.fill(writtenBack.get_access(), 1); }));
  CHECK(isInvalid([&] { plain.get_host_access(); }));
  CHECK(isInvalid([&] { queue.memset(number.get(), 0, 1, outside); }));
  CHECK(isInvalid([&] { queue.wait(); }));
  CHECK(isInvalid([&] { recorded.wait(); }));
  CHECK(isInvalid([&] { other.add(); }));
  CHECK(isInvalid([&] { graph.begin_recording(queue); }));
  CHECK(isInvalid([&] { graph.end_recording(queue); }));
  other.end_recording(queue);
  CHECK(isInvalid([&] { queue.memset(number.get(), 0, 1, recorded); }));

  ext::command_graph(queue).begin_recording(queue);
  queue.submit(kernel).wait();
  CHECK(number[0] == 1);
}

TEST_CASE("tags and profiled graphs have times in order") {
  using namespace sycl::info::event_profiling;
  sycl::queue queue(sycl::property::queue::enable_profiling{}), plain;
  const auto number = sharedArray<int>(queue, 1);
  ext::command_graph graph(queue);
  graph.add(appendOnHost(number.get(), 2), depends_on(graph.add(append(number.get(), 1))));
  const sycl::event before = ext::submit_profiling_tag(queue);
  const sycl::event run = queue.ext_oneapi_graph(graph.finalize(settings::enable_profiling()));
  const sycl::event after = ext::submit_profiling_tag(queue);
  CHECK(before.get_profiling_info<command_submit>() == before.get_profiling_info<command_end>());
  CHECK(before.get_profiling_info<command_end>() < after.get_profiling_info<command_start>());
  CHECK(run.get_profiling_info<command_start>() < run.get_profiling_info<command_end>());
  CHECK(number[0] == 12);
  CHECK(errorOf([&] {
          queue.ext_oneapi_graph(graph.finalize()).get_profiling_info<command_end>();
        }) == errc::invalid);
  CHECK(errorOf([&] { ext::submit_profiling_tag(plain).get_profiling_info<command_end>(); }) ==
        (plain.get_device().has(sycl::aspect::ext_oneapi_queue_profiling_tag) ? errc::success
                                                                              : errc::invalid));
  queue.wait();
}

TEST_CASE("free functions submit in order, and a native command is called once for each run") {
  sycl::queue queue;
  const auto numbers = sharedArray<int>(queue, 3);
  int calls = 0;
  const auto native = [&](handler &group) {
    group.ext_codeplay_enqueue_native_command([&](sycl::interop_handle) { ++calls; });
  };
  ext::fill(queue, numbers.get(), 1, 2);
  ext::barrier(queue);
  ext::parallel_for(queue, ext::launch_config{sycl::range(2)}, Append{numbers.get(), 2});
  sycl::khr::command_barrier(queue);
  sycl::khr::event_barrier(
      queue, {sycl::khr::submit_tracked(queue, append(numbers.get(), 3)), queue.submit(native)});
  sycl::khr::launch(queue, 2, Append{numbers.get(), 4});
  ext::barrier(queue);
  sycl::khr::copy(queue, &numbers[0], &numbers[2], 1);
  ext::command_graph graph(queue);
  graph.add(native);
  queue.ext_oneapi_graph(graph.finalize());
  queue.wait();
  CHECK(std::vector(&numbers[0], &numbers[3]) == std::vector{1234, 124, 1234});
  CHECK(calls == 2);
}

TEST_CASE("rows are copied and filled, at once and in a graph") {
  sycl::queue queue(InOrder);
  char *const device = sycl::malloc_device<char>(24, queue);
  for (const bool isRecorded : {false, true}) {
    std::string text(24, ' ');
    ext::command_graph graph(queue);
    if (isRecorded)
      graph.begin_recording(queue);
    queue.memset(device, '.', 24);
    queue.ext_oneapi_memset2d(device + 1, 4, 'x', 2, 2);
    queue.ext_oneapi_fill2d(device + 8, 2, std::array{'a', 'b'}, 1, 2);
    queue.ext_oneapi_copy2d(device + 8, 4, device + 17, 3, 2, 2);
    queue.ext_oneapi_memcpy2d(text.data(), 8, device, 8, 7, 3);
    graph.end_recording();
    queue.ext_oneapi_graph(graph.finalize()).wait();
    CHECK(text == ".xx..xx ab..ab. .ab.ab. ");
  }
  CHECK(errorOf([&] { queue.ext_oneapi_memset2d(device, 2, 0, 3, 1); }) == errc::invalid);
  sycl::free(device, queue);
}

TEST_CASE("prepared memory is copied in parts and beyond its ends") {
  constexpr size_t Size = 1 << 20;
  sycl::queue queue(InOrder);
  std::vector<char> host(Size, 1);
  char *const device = sycl::malloc_device<char>(Size, queue);
  ext::prepare_for_device_copy(&host[100], Size / 2, queue);
  queue.memcpy(device, host.data(), Size).wait();
  host.assign(Size, 0);
  queue.memcpy(&host[9000], device, Size - 9000).wait();
  ext::release_from_device_copy(&host[100], queue);
  CHECK(std::count(host.begin(), host.end(), 1) == Size - 9000);
  sycl::free(device, queue);
}

TEST_CASE("a pool lends its memory in the order of a queue, and keeps its threshold") {
  namespace limits = ext::property::memory_pool;
  int errors = 0, seen[2] = {};
  sycl::queue queue([&](const sycl::exception_list &list) { errors += int(list.size()); }, InOrder);
  const ext::memory_pool pool(queue, alloc::device,
                              ext::properties{limits::initial_threshold(256),
                                              limits::maximum_size(1024), limits::zero_init()});
  void *const large = ext::async_malloc_from_pool(queue, 768, pool);
  for (int &result : seen) {
    auto *const number = static_cast<int *>(ext::async_malloc_from_pool(queue, 256, pool));
    CHECK(sycl::get_pointer_type(number, queue.get_context()) == alloc::device);
    queue.submit(append(number, 7));
    ext::copy(queue, number, &result, 1);
    ext::memset(queue, number, 0, sizeof(int));
    ext::async_free(queue, number);
  }
  CHECK(pool.get_reserved_size_current() == 1024);
  CHECK_FALSE(ext::async_malloc_from_pool(queue, 512, pool));
  CHECK(errorOf([&] { sycl::free(large, queue); }) == errc::invalid);
  ext::async_free(queue, large);
  CHECK(errorOf([&] { ext::async_free(queue, large); }) == errc::invalid);
  queue.wait_and_throw();
  CHECK((seen[0] == 7 && seen[1] == 7 && errors == 1));
  CHECK(pool.get_used_size_current() == 0);
  CHECK(pool.get_reserved_size_current() >= 256);

  const ext::memory_pool usual =
      queue.get_context().ext_oneapi_get_default_memory_pool(alloc::host);
  ext::async_free(queue, ext::async_malloc(queue, alloc::host, 64));
  CHECK(usual.get_reserved_size_current() == 64);
  queue.wait();
  CHECK(usual.get_reserved_size_current() == 0);
}

TEST_CASE("a graph owns the memory that it allocates") {
  sycl::queue queue(InOrder);
  int seen = 0;
  {
    ext::command_graph graph(queue);
    graph.begin_recording(queue);
    auto *const number = static_cast<int *>(ext::async_malloc(queue, alloc::device, 64));
    ext::fill(queue, number, 1, 1);
    queue.submit(append(number, 2));
    ext::copy(queue, number, &seen, 1);
    ext::async_free(queue, number);
    CHECK(errorOf([&] { ext::async_malloc(queue, alloc::host, 64); }) == errc::invalid);
    graph.end_recording();
    const auto executable = graph.finalize();
    CHECK(executable.get_required_mem_size() == 64);
    CHECK(errorOf([&] { graph.finalize(); }) == errc::invalid);
    ext::execute_graph(queue, executable);
  }
  queue.wait();
  CHECK(seen == 12);
}
