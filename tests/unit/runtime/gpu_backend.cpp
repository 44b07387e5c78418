// The runtime on three mock GPUs, whose streams run only as far as they are waited for.
#include "tests/support/error_of.hpp"
#include "tests/support/mock_gpus.hpp"

#include <doctest/doctest.h>

#include <array>
#include <cstdlib>
#include <string>
#include <vector>

namespace ext = sycl::ext::oneapi::experimental;
using namespace dpcxx::test;
using sycl::errc;

namespace {

const sycl::property::queue::in_order InOrder;

struct Append : MockGpuCall {
  Append(int &number, int digit)
      : MockGpuCall{[](const MockGpuCall &self) { *self.number = *self.number * 10 + self.digit; },
                    &number, digit} {}
  void operator()() const {}
};

sycl::device gpu(size_t index) {
  static const std::vector<sycl::device> devices = [] {
    registerMockImage("call", isHip() ? "gfx90a" : "sm_90");
    int unused = 0;
    sycl::detail::make_kernel<sycl::detail::no_name, sycl::detail::single_task_invoker>(
        Append(unused, 0))
        .handle->symbol = "call";
    setMock("DEVICES", "3");
    setenv("ONEAPI_DEVICE_SELECTOR", (mockBackend() + ":*").c_str(), 1);
    return sycl::device::get_devices();
  }();
  return devices.at(index);
}

void *nativeStream(const sycl::queue &queue) {
  if (isHip())
    return sycl::get_native<sycl::backend::ext_oneapi_hip>(queue);
  return sycl::get_native<sycl::backend::ext_oneapi_cuda>(queue);
}

/// How often a driver function is called from now on.
class Calls {
public:
  explicit Calls(const char *name) : name(name), before(mock().calls(name)) {}
  size_t operator()() const { return mock().calls(name) - before; }

private:
  const char *name;
  size_t before;
};

} // namespace

TEST_CASE("an out-of-order queue runs independent chains apart, and a barrier joins them") {
  sycl::queue queue(gpu(0));
  std::array<int, 3> numbers = {};
  std::array<sycl::event, 3> chains;
  for (int digit = 1; digit <= 3; ++digit)
    for (size_t chain = 0; chain < 3; ++chain)
      chains[chain] = queue.single_task(chains[chain], Append(numbers[chain], digit));
  chains[1].wait();
  CHECK(numbers == std::array{0, 123, 0});

  queue.ext_oneapi_submit_barrier();
  queue.single_task(Append(numbers[1], 4));
  queue.single_task(Append(numbers[2], 4)).wait();
  CHECK(numbers == std::array{123, 123, 1234});
  queue.wait();
  CHECK(numbers[1] == 1234);
}

TEST_CASE("a queue whose stream the program takes runs in that stream") {
  sycl::queue queue(gpu(0));
  int first = 0, second = 0;
  queue.single_task(Append(first, 1));
  queue.single_task(Append(second, 1));
  nativeStream(queue);
  queue.single_task(Append(second, 2)).wait();
  CHECK((first == 1 && second == 12));
}

TEST_CASE("inside a native command, its queue's stream is the one that runs it") {
  sycl::queue queue(gpu(0)), runner(gpu(0));
  ext::command_graph graph(queue);
  graph.begin_recording(queue);
  void *ofQueue = nullptr, *ofCommand = nullptr;
  queue.submit([&](sycl::handler &group) {
    group.ext_codeplay_enqueue_native_command([&](sycl::interop_handle command) {
      ofQueue = nativeStream(queue);
      if (isHip())
        ofCommand = command.get_native_queue<sycl::backend::ext_oneapi_hip>();
      else
        ofCommand = command.get_native_queue<sycl::backend::ext_oneapi_cuda>();
    });
  });
  graph.end_recording();
  runner.ext_oneapi_graph(graph.finalize()).wait();
  CHECK(ofQueue == ofCommand);
  CHECK(nativeStream(queue) != ofCommand);
}

TEST_CASE("a context calls its deleters as its last user goes") {
  int calls = 0;
  {
    const sycl::queue queue(sycl::context(gpu(0)), gpu(0));
    for (int each = 0; each < 2; ++each)
      sycl::detail::pi::contextSetExtendedDeleter(
          queue.get_context(), [](void *count) { ++*static_cast<int *>(count); }, &calls);
    CHECK(calls == 0);
  }
  CHECK(calls == 2);
}

TEST_CASE("priorities reach the driver") {
  namespace hints = sycl::ext::oneapi::property::queue;
  CHECK(mock().priority(nativeStream(sycl::queue(gpu(0), hints::priority_high()))) ==
        (isHip() ? -1 : -5));
  CHECK(mock().priority(nativeStream(sycl::queue(gpu(0)))) == 0);
}

TEST_CASE("freeing a buffer or a queue waits for no other queue") {
  sycl::queue busy(gpu(0), InOrder);
  int number = 0;
  {
    sycl::queue queue(gpu(0));
    sycl::buffer<char> buffer(64);
    queue.fill(buffer.get_access(), 1);
    busy.single_task(Append(number, 1));
  }
  CHECK(number == 0);
  busy.wait();
}

TEST_CASE("the thread's context is left as it was found") {
  sycl::queue queue(gpu(1), InOrder);
  // A thread of HIP always has a device.
  for (const int before : {0, isHip() ? 2 : -1}) {
    mock().swapDevice(before);
    int number = 0;
    int inside = -1;
    sycl::free(sycl::malloc_device(8, queue), queue);
    queue.single_task(Append(number, 1));
    queue.submit([&](sycl::handler &group) {
      group.ext_codeplay_enqueue_native_command(
          [&](sycl::interop_handle) { inside = mock().swapDevice(1); });
    });
    CHECK_MESSAGE(number == 0, "a native command waits for nothing");
    queue.wait();
    CHECK(inside == 1);
    CHECK(mock().swapDevice(-1) == before);
  }
}

TEST_CASE("asking for a native device gives its context to a thread that has none") {
  if (isHip())
    return;
  for (const int before : {0, -1}) {
    mock().swapDevice(before);
    CHECK(sycl::get_native<sycl::backend::ext_oneapi_cuda>(gpu(1)) == 1);
    CHECK(mock().swapDevice(-1) == (before < 0 ? 1 : before));
  }
}

TEST_CASE("peer access is enabled in one direction, where it is possible") {
  CHECK(gpu(0).ext_oneapi_can_access_peer(gpu(1)));
  CHECK_FALSE(
      gpu(0).ext_oneapi_can_access_peer(gpu(1), sycl::ext::oneapi::peer_access::atomics_supported));
  CHECK_FALSE(gpu(0).ext_oneapi_can_access_peer(gpu(0)));
  CHECK(errorOf([] { gpu(0).ext_oneapi_enable_peer_access(gpu(2)); }) ==
        errc::feature_not_supported);
  gpu(0).ext_oneapi_enable_peer_access(gpu(1));
  CHECK((mock().hasPeer(0, 1) && !mock().hasPeer(1, 0)));
  CHECK(errorOf([] { gpu(0).ext_oneapi_enable_peer_access(gpu(1)); }) == errc::invalid);
  gpu(0).ext_oneapi_disable_peer_access(gpu(1));
  CHECK_FALSE(mock().hasPeer(0, 1));
  CHECK(errorOf([] { gpu(0).ext_oneapi_disable_peer_access(gpu(1)); }) == errc::invalid);
}

TEST_CASE("a buffer moves between GPUs in one copy, for which the host does not wait") {
  sycl::queue one(gpu(0)), other(gpu(2));
  sycl::buffer<int> buffer(1);
  int seen = 0, number = 0;
  one.fill(buffer.get_access(sycl::no_init), 7);
  const Calls copies("copy");
  other.copy(buffer.get_access(sycl::read_only), &seen);
  other.single_task(one.single_task(Append(number, 1)), Append(number, 2));
  CHECK(copies() == 2);
  CHECK((seen == 0 && number == 0));
  other.wait();
  CHECK((seen == 7 && number == 12));
  one.wait();
}

TEST_CASE("memory outlasts the commands of another GPU, and shared memory may exceed a GPU's") {
  sycl::queue one(gpu(0)), other(gpu(1));
  int *const source = sycl::malloc_host<int>(1, one), seen = 0;
  *source = 5;
  other.copy(source, &seen, 1);
  sycl::free(source, one);
  other.wait();
  CHECK(seen == 5);

  const size_t size = gpu(0).get_info<sycl::info::device::global_mem_size>() + 1;
  void *const large = sycl::malloc_shared(size, one);
  CHECK((large && !sycl::malloc_device(size, one)));
  sycl::free(large, one);
}

TEST_CASE("a graph is one launch, is updated, and outlasts its runs") {
  sycl::queue queue(gpu(0), InOrder);
  int number = 0;
  const auto record = [&](int digit) {
    ext::command_graph graph(queue);
    graph.begin_recording(queue);
    queue.single_task(Append(number, digit));
    queue.single_task(Append(number, 0));
    return graph;
  };
  const Calls kernels("launchKernel"), launches("launchInstance"), instances("instantiateGraph");
  {
    auto graph = record(1).finalize(ext::property::graph::updatable());
    queue.ext_oneapi_graph(graph).wait();
    graph.update(record(2));
    queue.ext_oneapi_graph(graph);
    CHECK(instances() == (isHip() ? 2 : 1));
    graph.update(record(3));
    queue.ext_oneapi_graph(graph);
  }
  queue.wait();
  CHECK(number == 102030);
  CHECK((kernels() == 0 && launches() == 3));

  setMock("NO_GRAPHS", "1");
  const auto refused = record(4).finalize();
  setMock("NO_GRAPHS", nullptr);
  queue.ext_oneapi_graph(refused).wait();
  CHECK(number == 10203040);
  CHECK(kernels() == 2);
}

TEST_CASE("copies and fills of every form give the same in a stream and in a graph") {
  using Odd = std::array<char, 3>;
  using Long = std::array<char, 99>;
  constexpr size_t Size = 1024;
  sycl::queue queue(gpu(0), InOrder);
  char *const device = sycl::malloc_device<char>(Size, queue);
  const auto submit = [&](std::string &text) {
    queue.memset(device, '.', Size);
    queue.fill(device + 1, Odd{'a', 'b', 'c'}, 9);
    queue.fill(device + 100, Long{'d', 'e'}, 3);
    queue.ext_oneapi_fill2d(device + 400, 5, 0x66676869, 2, 3);
    queue.ext_oneapi_fill2d(device + 500, 3, Odd{'j', 'k', 'l'}, 2, 2);
    queue.ext_oneapi_memcpy2d(device + 600, 8, device, 4, 3, 4);
    queue.ext_oneapi_memcpy2d(device + 700, 7, device, 5, 3, 4);
    queue.memcpy(text.data(), device, Size);
  };
  std::string direct(Size, ' '), replayed = direct;
  submit(direct);
  queue.memset(device, 0, Size).wait();
  CHECK(direct.substr(400, 28) == "ihgfihgf............ihgfihgf");
  CHECK(direct.substr(700, 10) == ".ab....bca");

  ext::command_graph graph(queue);
  graph.begin_recording(queue);
  submit(replayed);
  graph.end_recording();
  const Calls launches("launchInstance");
  queue.ext_oneapi_graph(graph.finalize()).wait();
  CHECK(launches() == 1);
  CHECK(replayed == direct);
  sycl::free(device, queue);
}

TEST_CASE("a copy may reach beyond memory that is prepared for it") {
  constexpr size_t Size = 1 << 16;
  sycl::queue queue(gpu(0), InOrder);
  std::vector<char> source(Size, 1), destination(Size);
  char *const device = sycl::malloc_device<char>(Size, queue);
  ext::prepare_for_device_copy(&source[5000], Size / 2, queue);
  const Calls copies("copy");
  queue.memcpy(device, source.data(), Size).wait();
  CHECK(copies() == 3);
  ext::release_from_device_copy(&source[5000], queue);
  queue.memcpy(device, source.data(), Size);
  queue.memcpy(destination.data(), device, Size).wait();
  CHECK(copies() == 5);
  CHECK(destination == source);
  sycl::free(device, queue);
}

TEST_CASE("a pool reuses memory in the order of its queue") {
  sycl::queue queue(gpu(0), InOrder);
  const Calls allocations("allocateDevice");
  int number = 0;
  queue.single_task(Append(number, 1));
  for (int round = 0; round < 100; ++round) {
    void *const block = ext::async_malloc(queue, sycl::usm::alloc::device, 3000);
    ext::memset(queue, block, round, 3000);
    ext::async_free(queue, block);
  }
  CHECK(allocations() <= 1);
  CHECK(number == 0);
  queue.wait();
}
