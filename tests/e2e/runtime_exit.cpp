// A program's life around the runtime: leaving with work pending, and running for long.
#include "tests/support/workspace.hpp"

using namespace dpcxx::test;

namespace {

constexpr const char *Program = R"(
#include <sycl/sycl.hpp>
#include <atomic>
#include <malloc.h>
#include <thread>

// All made before the runtime has any state, and so destroyed after a driver's own statics.
int value = 0;
std::atomic<bool> taskRan;
struct Report {
  ~Report() { std::printf("value %d, task %d\n", value, int(taskRan)); }
} report;
std::vector<sycl::buffer<int>> buffers;
std::vector<sycl::queue> queues;

void increment(sycl::queue &queue, sycl::buffer<int> &buffer) {
  queue.submit([&](sycl::handler &group) {
    sycl::accessor data(buffer, group);
    group.single_task([=] { ++data[0]; });
  });
}

size_t bytesInUse() {
  const auto heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

void submitMany(sycl::queue &queue, sycl::buffer<int> &onlyRead, int count) {
  sycl::event last;
  for (int i = 1; i <= count; ++i) {
    queue.single_task([] {});
    if (i % 50 != 0)
      continue;
    increment(queue, buffers[0]);
    last = queue.submit([&](sycl::handler &group) {
      group.depends_on(last);
      sycl::accessor data(onlyRead, group, sycl::read_only);
      group.host_task([] {});
    });
    queue.wait();
  }
}

int main(int, char **argv) {
  const std::string way = argv[1];
  sycl::queue &queue = queues.emplace_back(sycl::property::queue::in_order());
  buffers.emplace_back(&value, 1);
  if (way == "long") {
    sycl::buffer<int> onlyRead(1);
    submitMany(queue, onlyRead, 5'000);
    const size_t before = bytesInUse();
    submitMany(queue, onlyRead, 100'000);
    return bytesInUse() > before + 100'000;
  }
  if (way == "unhandled") {
    queue.submit([](sycl::handler &group) {
      group.host_task([] { throw std::runtime_error("from the task"); });
    });
    queue.wait_and_throw();
  }
  queue.submit([](sycl::handler &group) {
    group.host_task([] {
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
      taskRan = true;
    });
  });
  for (int i = 0; i < 3; ++i)
    increment(queue, buffers[0]);
  if (way == "exit")
    std::exit(0);
  if (way == "thread")
    std::thread([] { std::exit(0); }).join();
}
)";

} // namespace

TEST_CASE("the runtime outlives a program's objects") {
  const Workspace workspace;
  workspace.write("program.cpp", Program);
  workspace.succeed({"dpcxx", "-fsycl", "program.cpp", "-o", "program"});
  const auto leavesCleanly = [&](const std::string &way, const Environment &device) {
    CAPTURE(way);
    const Result result = workspace.succeed({"./program", way}, device);
    CHECK(result.out == "value 3, task 1\n");
    CHECK(result.err.empty());
  };

  for (int run = 0; run < 34; ++run)
    for (const char *way : {"return", "exit", "thread"})
      leavesCleanly(way, OnCpu);
  if (contains(workspace.run({buildPath("bin/dpcxx-ls")}, OnOpenCl).out, "[opencl"))
    for (const char *way : {"return", "exit"})
      leavesCleanly(way, OnOpenCl);

  const Result unhandled = workspace.run({"./program", "unhandled"}, OnCpu);
  CHECK(unhandled.status != 0);
  CHECK_CONTAINS(unhandled.err, "without an asynchronous handler: from the task");

  INFO("memory stays flat");
  CHECK(workspace.succeed({"./program", "long"}, OnCpu).out == "value 2100, task 0\n");
}
