// The SYCL headers are the same for every target, and a kernel pays only for its target's branches.
#include "tests/support/workspace.hpp"

#include <fstream>
#include <regex>

using namespace dpcxx::test;

TEST_CASE("the headers name no macro or built-in of a target") {
  const std::regex ofTarget("__(NVPTX|PTX|CUDA|SPIR|AMDGCN|SYCL_NATIVE_CPU|SYCL_CUDA|SYCL_TARGET|"
                            "F16C|AVX|SSE|x86_64|aarch64|nvvm_|spirv_|builtin_ia32)");
  size_t headers = 0;
  for (const auto &entry :
       std::filesystem::recursive_directory_iterator(sourcePath("runtime/include"))) {
    if (!entry.is_regular_file())
      continue;
    ++headers;
    std::ifstream file(entry.path());
    for (std::string line; std::getline(file, line);)
      if (std::regex_search(line, ofTarget))
        FAIL_CHECK(entry.path().string(), ": ", line);
  }
  CHECK(headers > 0);
}

constexpr const char *Program = R"(
#include <sycl/sycl.hpp>
int main() {
  sycl::queue queue;
  int *sums = sycl::malloc_shared<int>(64, queue);
  queue.parallel_for(sycl::nd_range<1>(64, 64), [=](sycl::nd_item<1> item) {
    const sycl::half tenth = 0.1;
    const int ten = sycl::reduce_over_group(item.get_group(), tenth < 1.0f, 0, sycl::plus<>()) - 54;
    sums[item.get_local_id(0)] = sycl::reduce_over_group(item.get_group(), ten, sycl::plus<>());
  }).wait();
  return sums[63] != 640;
}
)";

TEST_CASE(
    "an unoptimised kernel keeps nothing of other targets, and a constant half needs no fp64") {
  const Workspace workspace;
  workspace.write("main.cpp", Program);
  workspace.succeed({"dpcxx", "-fsycl", "-O0", allTargets(), "main.cpp", "-o", "program"});
  workspace.succeed({"./program"}, OnCpu);
  CHECK_LACKS(workspace.succeed({"dpcxx", "inspect", "program"}).out, "needs");
}

TEST_CASE("unoptimised PTX has only NVIDIA's form of a reduction" * needsCuda()) {
  const Workspace workspace;
  workspace.write("main.cpp", Program);
  workspace.succeed(
      {"dpcxx", "-fsycl", "-O0", "--offload-arch=sm_90", "main.cpp", "-save-offload-code=images"});
  std::string ptx;
  for (const auto &entry : std::filesystem::directory_iterator(workspace.path("images")))
    if (entry.path().extension() == ".ptx")
      ptx += workspace.read("images/" + entry.path().filename().string());
  // Both reductions share a place for each warp's sum, and one for the total.
  CHECK(occurrences(ptx, ".shared .align") == 2);
  CHECK_CONTAINS(ptx, "[128];");
  CHECK_LACKS(ptx, "combine_in_leader");
}
