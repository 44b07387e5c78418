#include <doctest/doctest.h>
#include <sycl/backend/opencl.hpp>

#include "tests/support/error_of.hpp"
#include "tests/support/kernel_checks.hpp"

#include <dlfcn.h>

#include <atomic>
#include <future>
#include <thread>
#include <vector>

using dpcxx::test::errorOf;
using dpcxx::test::sharedArray;
using sycl::errc;
using Status = sycl::info::event_command_status;

namespace {

const sycl::property::queue::in_order InOrder;

/// One kernel for most tests, since each costs a compilation on OpenCL.
struct AppendDigit {
  int *number;
  int digit;
  void operator()() const { *number = *number * 10 + digit; }
};

/// A host task that ends when the test says so.
class Gate {
public:
  explicit Gate(sycl::queue &queue) {
    event = queue.submit([&](sycl::handler &group) {
      group.host_task([opened = promise.get_future()] { opened.wait(); });
    });
  }
  void open() { promise.set_value(); }

  std::promise<void> promise;
  sycl::event event;
};

Status statusOf(const sycl::event &event) {
  return event.get_info<sycl::info::event::command_execution_status>();
}

} // namespace

TEST_CASE("an in-order queue keeps kernels, copies and host tasks in order") {
  sycl::queue queue(InOrder);
  const auto number = sharedArray<int>(queue, 1);
  int copied = 0;
  queue.single_task(AppendDigit{number.get(), 1});
  queue.submit([&](sycl::handler &group) { group.host_task(AppendDigit{number.get(), 2}); });
  queue.single_task(AppendDigit{number.get(), 3});
  Gate gate(queue);
  const sycl::event held = queue.single_task(AppendDigit{number.get(), 4});
  queue.copy<int>(number.get(), &copied, 1);
  CHECK(statusOf(held) == Status::submitted);
  CHECK_FALSE(queue.khr_empty());
  gate.open();
  queue.wait();
  CHECK(copied == 1234);
  CHECK(statusOf(held) == Status::complete);
  CHECK(queue.khr_empty());
}

TEST_CASE("a blocked command of an out-of-order queue holds back only its dependents") {
  sycl::queue queue, other;
  const auto number = sharedArray<int>(queue, 1);
  Gate gate(queue);
  const sycl::event second = queue.single_task(gate.event, AppendDigit{number.get(), 2});
  const sycl::event third =
      other.single_task({second, sycl::event()}, AppendDigit{number.get(), 3});
  CHECK(second.get_wait_list() == std::vector{gate.event});
  queue.single_task(AppendDigit{number.get(), 1}).wait();
  gate.open();
  third.wait();
  CHECK(number[0] == 123);
}

TEST_CASE("an event stays its own while later commands are submitted") {
  sycl::queue queue(InOrder), other(InOrder);
  const auto number = sharedArray<int>(queue, 1);
  const sycl::event first = queue.single_task(AppendDigit{number.get(), 1});
  const sycl::event second = queue.single_task(AppendDigit{number.get(), 2});
  queue.prefetch(number.get(), sizeof(int));
  CHECK(first != second);
  CHECK(std::hash<sycl::event>()(first) == std::hash<sycl::event>()(sycl::event(first)));
  other.single_task(std::vector{first, second}, AppendDigit{number.get(), 3}).wait();
  CHECK(statusOf(first) == Status::complete);
  CHECK(number[0] == 123);
  queue.wait();
}

TEST_CASE("a barrier separates the earlier commands from the later ones") {
  sycl::queue queue;
  const auto number = sharedArray<int>(queue, 1);
  Gate gate(queue);
  queue.single_task(gate.event, AppendDigit{number.get(), 1});
  queue.ext_oneapi_submit_barrier();
  const sycl::event second = queue.single_task(AppendDigit{number.get(), 2});
  queue.ext_oneapi_submit_barrier({second});
  queue.submit([&](sycl::handler &group) { group.host_task(AppendDigit{number.get(), 3}); });
  gate.open();
  queue.wait();
  CHECK(number[0] == 123);
}

TEST_CASE("every form of index space reaches each id once") {
  sycl::queue queue(InOrder);
  constexpr size_t Size = 2 * 3 * 20;
  const auto counts = sharedArray<int>(queue, Size);
  const auto count = [data = counts.get()](auto item) { ++data[item.get_linear_id()]; };
  queue.parallel_for(Size, count);
  queue.parallel_for({Size}, sycl::event(), count);
  queue.parallel_for(sycl::range(0), count);
  queue.submit([&](sycl::handler &group) { group.parallel_for<class Box>({2, 3, 20}, count); });
  queue.submit([&](sycl::handler &group) {
    group.parallel_for<class Offset>(
        sycl::range(6, 20), sycl::id(5, 7),
        [data = counts.get()](sycl::id<2> index) { ++data[(index[0] - 5) * 20 + index[1] - 7]; });
  });
  queue.parallel_for(
      sycl::nd_range<2>({6, 20}, {3, 4}), {sycl::event(), sycl::event()},
      [data = counts.get()](sycl::nd_item<2> item) { ++data[item.get_global_linear_id()]; });
  queue.submit([&](sycl::handler &group) {
    group.parallel_for_work_group(
        sycl::range(6), sycl::range(20), [data = counts.get()](sycl::group<1> team) {
          team.parallel_for_work_item([&](sycl::h_item<1> item) { ++data[item.get_global_id(0)]; });
        });
  });
  queue.wait();
  CHECK(std::vector(&counts[0], &counts[Size]) == std::vector<int>(Size, 6));
}

TEST_CASE("USM is copied, set and filled") {
  sycl::queue queue;
  using Pattern = std::array<char, 3>;
  auto *device = sycl::malloc_device<char>(12, queue);
  std::string text(12, ' ');
  sycl::event done = queue.memset(device, '-', 12);
  done = queue.fill(device + 1, Pattern{'a', 'b', 'c'}, 2, done);
  done = queue.memcpy(device + 9, "xy", 2, {done});
  done = queue.mem_advise(device, 12, 0, done);
  done = queue.memcpy(nullptr, nullptr, 0, done);
  queue.copy(device, text.data(), 12, done).wait();
  CHECK(text == "-abcabc--xy-");
  sycl::free(device, queue);
}

TEST_CASE("a dependency may be anything that converts to an event") {
  struct Future {
    operator sycl::event() const { return done; }
    sycl::event done;
  };
  sycl::queue queue;
  const auto number = sharedArray<int>(queue, 1);
  number[0] = 0;
  Gate gate(queue);
  const Future first = {queue.submit([&](sycl::handler &group) {
    group.depends_on(Future{gate.event});
    group.single_task(AppendDigit{number.get(), 1});
  })};
  const sycl::event second = queue.single_task(first, AppendDigit{number.get(), 2});
  CHECK(statusOf(second) == Status::submitted);
  gate.open();
  second.wait();
  CHECK(number[0] == 12);
}

TEST_CASE("profiling times are ordered, and need the property") {
  namespace times = sycl::info::event_profiling;
  sycl::queue plain, profiled(sycl::property::queue::enable_profiling{});
  const auto number = sharedArray<int>(plain, 1);
  const sycl::event kernel = profiled.single_task(AppendDigit{number.get(), 1});
  const sycl::event task = profiled.submit([&](sycl::handler &group) {
    group.depends_on(kernel);
    group.host_task([] { std::this_thread::sleep_for(std::chrono::milliseconds(2)); });
  });
  CHECK(kernel.get_profiling_info<times::command_submit>() > 0);
  CHECK(kernel.get_profiling_info<times::command_submit>() <=
        kernel.get_profiling_info<times::command_start>());
  CHECK(kernel.get_profiling_info<times::command_start>() <=
        kernel.get_profiling_info<times::command_end>());
  CHECK(task.get_profiling_info<times::command_end>() >=
        task.get_profiling_info<times::command_start>() + 1'000'000);
  CHECK(errorOf([&] {
          plain.ext_oneapi_submit_barrier().get_profiling_info<times::command_end>();
        }) == errc::invalid);
}

TEST_CASE("a host task's exception reaches the right handler once") {
  std::vector<int> byQueue, byContext;
  const auto collectIn = [](std::vector<int> &caught) {
    return [&caught](const sycl::exception_list &errors) {
      for (const std::exception_ptr &error : errors)
        try {
          std::rethrow_exception(error);
        } catch (int value) {
          caught.push_back(value);
        }
    };
  };
  const auto raise = [](sycl::queue &queue, int value, const sycl::event &after = {}) {
    return queue.submit([&](sycl::handler &group) {
      group.depends_on(after);
      group.host_task([value] { throw value; });
    });
  };
  const sycl::device device;
  const sycl::context context(device, collectIn(byContext));
  sycl::queue own(context, device, collectIn(byQueue));
  {
    sycl::queue inheriting(context, device);
    const sycl::event last = raise(own, 2, raise(inheriting, 1));
    last.wait();
    CHECK(byQueue.empty());
    last.wait_and_throw();
    own.wait_and_throw();
    CHECK(byQueue == std::vector{2});
    CHECK(byContext == std::vector{1});
    raise(inheriting, 3).wait();
  }
  CHECK(byContext == std::vector{1, 3});
}

TEST_CASE("an interop handle answers only for its own back end") {
  sycl::queue queue;
  errc error = errc::success;
  sycl::backend backend = sycl::backend::host;
  queue.submit([&](sycl::handler &group) {
    group.host_task([&](sycl::interop_handle handle) {
      backend = handle.get_backend();
      error = errorOf([&] { handle.get_native_queue<sycl::backend::opencl>(); });
    });
  });
  queue.wait();
  CHECK(backend == queue.get_backend());
  CHECK(error == (backend == sycl::backend::opencl ? errc::success : errc::backend_mismatch));
}

TEST_CASE("a host task writes to a buffer through its OpenCL memory object") {
  sycl::queue queue;
  constexpr auto OpenCl = sycl::backend::opencl;
  if (queue.get_backend() != OpenCl)
    return;
  std::vector<int> numbers = {1, 2, 3, 4};
  cl_int status = CL_INVALID_VALUE;
  // The program does not link the loader, so that it also starts where there is none.
  const auto copy = reinterpret_cast<decltype(&clEnqueueCopyBuffer)>(
      dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), "clEnqueueCopyBuffer"));
  REQUIRE(bool(copy));
  {
    sycl::buffer buffer(numbers);
    queue.submit([&](sycl::handler &group) {
      const sycl::accessor all(buffer, group);
      group.host_task([all, copy, &status](sycl::interop_handle handle) {
        const std::vector<cl_mem> objects = handle.get_native_mem<OpenCl>(all);
        cl_command_queue native = handle.get_native_queue<OpenCl>();
        status = copy(native, objects.at(0), objects.at(0), 0, 2 * sizeof(int), 2 * sizeof(int), 0,
                      nullptr, nullptr);
      });
    });
  }
  CHECK(status == CL_SUCCESS);
  CHECK(numbers == std::vector{1, 2, 1, 2});
}

TEST_CASE("each misuse throws its error code, and leaves the queue usable") {
  sycl::queue queue(InOrder);
  const auto number = sharedArray<int>(queue, 1);
  const auto launch = [&](size_t global, size_t local) {
    return errorOf([&] { queue.parallel_for(sycl::nd_range<1>(global, local), [](auto) {}); });
  };
  const size_t tooLarge =
      queue.get_device().get_info<sycl::info::device::max_work_group_size>() + 1;
  CHECK(launch(10, 3) == errc::nd_range);
  CHECK(launch(10, 0) == errc::nd_range);
  CHECK(launch(tooLarge, tooLarge) == errc::nd_range);
  CHECK(launch(0, 3) == errc::success);
  CHECK(errorOf([&] { queue.memset(nullptr, 0, 1); }) == errc::invalid);
  CHECK(errorOf([&] {
          queue.submit([&](sycl::handler &group) {
            group.single_task(AppendDigit{number.get(), 8});
            group.single_task(AppendDigit{number.get(), 9});
          });
        }) == errc::invalid);
  namespace hints = sycl::ext::oneapi::property::queue;
  CHECK(errorOf([] { sycl::queue({hints::priority_low(), hints::priority_high()}); }) ==
        errc::invalid);
  using namespace sycl::ext::intel::property::queue;
  CHECK(errorOf([] { sycl::queue({immediate_command_list(), no_immediate_command_list()}); }) ==
        errc::invalid);
  queue.single_task(AppendDigit{number.get(), 1}).wait();
  CHECK(number[0] == 1);
}

TEST_CASE("many threads share a queue and a buffer") {
  constexpr int Threads = 16, Rounds = 20;
  sycl::queue shared(InOrder);
  int total = 0;
  {
    sycl::buffer<int> counter(&total, 1);
    std::vector<std::thread> threads;
    threads.reserve(Threads);
    for (int t = 0; t < Threads; ++t)
      threads.emplace_back([&, t] {
        sycl::queue own;
        for (int round = 0; round < Rounds; ++round) {
          sycl::queue &queue = (t + round) % 2 ? own : shared;
          queue.submit([&](sycl::handler &group) {
            const sycl::accessor value(counter, group);
            if (round % 3 == 0)
              group.host_task([=] { ++value[0]; });
            else
              group.single_task([=] { ++value[0]; });
          });
          queue.prefetch(nullptr, 0);
          if (round == t)
            ++sycl::host_accessor(counter)[0];
        }
      });
    for (std::thread &thread : threads)
      thread.join();
  }
  CHECK(total == Threads * Rounds + Threads);
}

TEST_CASE("any number of host tasks may wait for one another") {
  constexpr int Count = 200;
  sycl::queue queue;
  std::promise<void> last;
  const std::shared_future<void> lastHasRun = last.get_future();
  std::atomic<int> ended = 0;
  for (int i = 0; i < Count; ++i)
    queue.submit([&](sycl::handler &group) {
      group.host_task([&, lastHasRun] { lastHasRun.wait(), ++ended; });
    });
  queue.submit([&](sycl::handler &group) { group.host_task([&] { last.set_value(); }); });
  queue.wait();
  CHECK(ended == Count);
}
