// -fsycl-instrument-device-code, with stubs of the program's own that count each event.
#include "tests/support/workspace.hpp"

using namespace dpcxx::test;

static const std::string Program = R"(#include <sycl/sycl.hpp>
using Atomic = sycl::atomic_ref<unsigned, sycl::memory_order::relaxed, sycl::memory_scope::device>;

struct Counts {
  unsigned starts, finishes, barriers, resumes, itemSum, groupSum, sizeSum;
  unsigned atomics[2][3][4];
};

#ifdef OWN_STUBS
sycl::ext::oneapi::experimental::device_global<Counts> counts;
static void add(unsigned &counter, unsigned amount = 1) { Atomic(counter) += amount; }
extern "C" {
SYCL_EXTERNAL void __itt_offload_wi_start_stub(size_t *group, size_t item, uint32_t size) {
  add(counts.get().starts);
  add(counts.get().itemSum, item);
  add(counts.get().groupSum, group[0] + 10 * group[1]);
  add(counts.get().sizeSum, size);
}
SYCL_EXTERNAL void __itt_offload_wi_finish_stub(size_t *, size_t) { add(counts.get().finishes); }
SYCL_EXTERNAL void __itt_offload_wg_barrier_stub(uintptr_t) { add(counts.get().barriers); }
SYCL_EXTERNAL void __itt_offload_wi_resume_stub(size_t *, size_t) { add(counts.get().resumes); }
SYCL_EXTERNAL void __itt_offload_atomic_op_start_stub(void *, int operation, int order) {
  add(counts.get().atomics[0][operation][order]);
}
SYCL_EXTERNAL void __itt_offload_atomic_op_finish_stub(void *, int operation, int order) {
  add(counts.get().atomics[1][operation][order]);
}
}
#endif

int main() {
  sycl::queue queue;
  unsigned *data = sycl::malloc_shared<unsigned>(2, queue);
  data[0] = data[1] = 0;
  const sycl::memory_order order = sycl::memory_order::acquire;
  sycl::memory_order variableOrder = order;
  queue.parallel_for(sycl::nd_range<2>({4, 4}, {2, 2}), [=](sycl::nd_item<2> item) {
    Atomic(data[0]).store(Atomic(data[0]).load(variableOrder), sycl::memory_order::release);
    sycl::group_barrier(item.get_group());
    const unsigned size = sycl::reduce_over_group(item.get_group(), 1u, sycl::plus<>());
    if (item.get_local_linear_id() != 0)
      return;
    Atomic(data[1]).fetch_add(size, sycl::memory_order::seq_cst);
  }).wait();
  std::printf("result %u", data[1]);
#ifdef OWN_STUBS
  Counts seen;
  queue.copy(counts, &seen).wait();
  std::printf(", items %u %u, barriers %u %u, sums %u %u %u", seen.starts, seen.finishes,
              seen.barriers, seen.resumes, seen.itemSum, seen.groupSum, seen.sizeSum);
  for (int operation = 0; operation < 3; ++operation)
    for (int order = 0; order < 4; ++order)
      if (seen.atomics[0][operation][order] || seen.atomics[1][operation][order])
        std::printf(", atomic %d/%d %u %u", operation, order, seen.atomics[0][operation][order],
                    seen.atomics[1][operation][order]);
#endif
})";

static Environment annotating(Environment environment) {
  environment["INTEL_ENABLE_OFFLOAD_ANNOTATIONS"] = "1";
  return environment;
}

TEST_CASE("a program's own stubs see every event exactly once, and only when switched on") {
  const Workspace workspace;
  workspace.write("count.cpp", Program);
  for (const std::string level : {"-O0", "-O2"}) {
    workspace.succeed(
        {"dpcxx", "-fsycl", level, "-fsycl-instrument-device-code", "-DOWN_STUBS", "count.cpp"});
    for (const Environment &device : {OnCpu, OnOpenCl}) {
      CAPTURE(level);
      CAPTURE(device.begin()->second);
      CHECK(workspace.succeed({"./a.out"}, annotating(device)).out ==
            "result 16, items 16 16, barriers 32 32, sums 120 88 64, atomic 0/1 16 16, "
            "atomic 1/2 16 16, atomic 2/3 4 4");
      CHECK(workspace.succeed({"./a.out"}, device).out ==
            "result 16, items 0 0, barriers 0 0, sums 0 0 0");
    }
  }
}

TEST_CASE("the library's stubs are in each target's image with the flag, and only then") {
  const Workspace workspace;
  workspace.write("count.cpp", Program);
  workspace.succeed({"dpcxx", "-fsycl", "-O2", "-fsycl-instrument-device-code", "count.cpp"});
  for (const Environment &device : {OnCpu, OnOpenCl})
    CHECK(workspace.succeed({"./a.out"}, annotating(device)).out == "result 16");
  const std::string stub = "__itt_offload_wi_start_stub";
  CHECK(contains(workspace.succeed({"nm", "a.out"}).out, stub));
  workspace.succeed({"dpcxx", "inspect", "a.out", "--extract=."});
  CHECK(contains(workspace.read("0-spir64.spv"), stub));

  workspace.succeed({"dpcxx", "-fsycl", "-O2", "count.cpp"});
  CHECK_FALSE(contains(workspace.read("a.out"), "__itt_"));
}

TEST_CASE_FIXTURE(Workspace, "the library's stubs are in NVIDIA's images too" * needsCuda()) {
  write("count.cpp", Program);
  succeed({"dpcxx", "-fsycl", "-O2", "-fsycl-instrument-device-code", "count.cpp",
           "-fsycl-targets=nvptx64"});
  CHECK(contains(succeed({toolPath("cuobjdump"), "-ptx", "a.out"}).out,
                 "__itt_offload_wi_start_stub"));
}
