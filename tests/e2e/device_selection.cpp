// What a user sees of device selection: variables, messages and dpcxx-ls.
#include "tests/support/workspace.hpp"

using namespace dpcxx::test;

namespace {

constexpr const char *Program = R"(
#include <CL/sycl.hpp>
#include <fstream>
int main(int argc, char **) try {
  cl::sycl::queue queue(argc > 1 ? sycl::gpu_selector_v : sycl::default_selector_v);
  queue.single_task([] {}).wait();
  std::cout << "ran on " << queue.get_backend() << ", gpu " << queue.get_device().is_gpu()
            << ", cpu " << queue.get_device().is_cpu() << '\n'
            << std::ifstream("/proc/self/maps").rdbuf();
} catch (const sycl::exception &error) {
  std::cerr << error.what() << '\n';
  return 1;
}
)";

} // namespace

TEST_CASE("a program takes the device that it has code for, or explains") {
  Workspace workspace;
  workspace.write("a.cpp", Program);
  workspace.succeed({"dpcxx", "-fsycl", "-fsycl-targets=native_cpu", "a.cpp", "-o", "a"});

  std::string output = workspace.succeed({"./a"}).out;
  CHECK_CONTAINS(output, "ran on ext_oneapi_native_cpu, gpu 0");
  CHECK_LACKS(output, "libOpenCL");
  CHECK_LACKS(output, "libpocl");
  CHECK_LACKS(output, "libcuda");

  CHECK_CONTAINS(workspace.succeed({"./a", "gpu"}, {{"DPCXX_CPU_AS_GPU", "1"}}).out,
                 "ran on ext_oneapi_native_cpu, gpu 1, cpu 1");
  CHECK_CONTAINS(workspace.succeed({"./a"}, {{"DPCXX_CPU_AS_GPU", "only"}}).out,
                 "ran on ext_oneapi_native_cpu, gpu 1, cpu 0");

  std::string noGpu = workspace.fail({"./a", "gpu"}, OnCpu).err;
  CHECK_CONTAINS(noGpu, "holds device code for native_cpu");
  CHECK_CONTAINS(noGpu, "[native_cpu:cpu][native_cpu:0]");
  CHECK_CONTAINS(noGpu, "[opencl] none: excluded by ONEAPI_DEVICE_SELECTOR");
  CHECK_CONTAINS(noGpu, "DPCXX_CPU_AS_GPU=1");

  std::string noCode = workspace.fail({"./a"}, OnOpenCl).err;
  CHECK_CONTAINS(noCode, "holds it for native_cpu");
  CHECK_CONTAINS(noCode, "Build with -fsycl-targets=spir64");
  CHECK_CONTAINS(noCode, "[opencl:0]");
}

TEST_CASE("the CPU target is not among the devices of a program that only others can run") {
  Workspace workspace;
  workspace.write("a.cpp", R"(
#include <sycl/sycl.hpp>
int main() try {
  for (const sycl::device &each : sycl::device::get_devices()) {
    std::cout << each.get_backend() << std::endl;
    sycl::queue(each).single_task([] {}).wait();
  }
} catch (const sycl::exception &) {
  return 1;
})");
  workspace.succeed({"dpcxx", "-fsycl", "-fsycl-targets=spir64", "a.cpp", "-o", "a"});
  CHECK(workspace.succeed({"./a"}, {{"ONEAPI_DEVICE_SELECTOR", "opencl:0;native_cpu:*"}}).out ==
        "opencl\n");
  CHECK(workspace.fail({"./a"}, OnCpu).out == "ext_oneapi_native_cpu\n");
}

TEST_CASE("dpcxx-ls lists what the selector leaves") {
  Workspace workspace;
  std::string tool = buildPath("bin/dpcxx-ls");
  Result listing = workspace.succeed({tool, "--verbose"}, OnCpu);
  CHECK_CONTAINS(listing.out, "[native_cpu:cpu][native_cpu:0]");
  CHECK_CONTAINS(listing.out, " fp64 ");
  CHECK_LACKS(listing.out, "[opencl");
  CHECK_CONTAINS(workspace.fail({tool}, {{"ONEAPI_DEVICE_SELECTOR", "gpu"}}).err,
                 "backend:devices");
  requireOpenClTools();
  CHECK_CONTAINS(workspace.succeed({tool, "--ignore-device-selectors"}, OnCpu).out, "[opencl:0]");
}
