// Ids beyond INT_MAX are right or refused, never cut short.
#include "tests/support/workspace.hpp"

using namespace dpcxx::test;

constexpr const char *Program = R"(
#include <sycl/sycl.hpp>
#include <climits>
int main() {
  sycl::queue queue;
  size_t *last = sycl::malloc_shared<size_t>(1, queue);
  for (const size_t offset : {size_t(INT_MAX) - 4, size_t(INT_MAX) - 3, size_t(1) << 40})
    try {
      queue.parallel_for(sycl::nd_range<1>(4, 4, offset), [=](sycl::nd_item<1> item) {
        if (item.get_local_id(0) == 3)
          *last = item.get_global_id(0);
      }).wait();
      std::puts(*last == offset + 3 ? "right" : "wrong");
    } catch (const sycl::exception &error) {
      std::puts(error.code() == sycl::errc::nd_range ? "refused" : "failed");
      std::fputs(error.what(), stderr);
    }
}
)";

TEST_CASE(
    "a launch whose ids exceed INT_MAX needs -fno-sycl-id-queries-fit-in-int, but on the CPU") {
  const Workspace workspace;
  workspace.write("main.cpp", Program);
  workspace.succeed({"dpcxx", "-fsycl", "-O2", "main.cpp", "-o", "default"});
  const Result refusal = workspace.succeed({"./default"}, OnOpenCl);
  CHECK(refusal.out == "right\nrefused\nrefused\n");
  CHECK_CONTAINS(refusal.err, "-fno-sycl-id-queries-fit-in-int");
  CHECK(workspace.succeed({"./default"}, OnCpu).out == "right\nright\nright\n");

  workspace.succeed({"dpcxx", "-fsycl", "-O2", "-fsycl-targets=spir64",
                     "-fno-sycl-id-queries-fit-in-int", "main.cpp", "-o", "wide"});
  CHECK(workspace.succeed({"./wide"}, OnOpenCl).out == "right\nright\nright\n");
}
