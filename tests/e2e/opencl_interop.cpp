// SYCL objects that are made from OpenCL's, in a program that calls OpenCL through a loader.
#include "tests/support/workspace.hpp"

using namespace dpcxx::test;

TEST_CASE("SYCL and OpenCL share contexts, queues, events, buffers and kernels") {
  requireOpenClTools();
  const Workspace workspace;
  workspace.succeed(
      {"dpcxx", "-fsycl", "-fsycl-targets=spir64,native_cpu", "-Wall", "-Wextra", "-Werror",
       "-I" + sourcePath(""), sourcePath("tests/device/opencl/native_objects.cpp"),
       sourcePath("tests/device/opencl/kernel_compiler.cpp"),
       sourcePath("tests/device/opencl/shared_context.cpp"),
       sourcePath("tests/support/doctest_main.cpp"), "-l:libOpenCL.so.1", "-o", "interop"});
  const Arguments forOneDevice = {"./interop", "--test-suite-exclude=two devices"};
  CHECK_CONTAINS(workspace.succeed(forOneDevice).out, "SUCCESS");

  Environment twoDevices = {{"POCL_DEVICES", "cpu cpu"}};
  CHECK_CONTAINS(workspace.succeed({"./interop"}, twoDevices).out, "SUCCESS");
  twoDevices["ONEAPI_DEVICE_SELECTOR"] = "opencl:1";
  CHECK_CONTAINS(
      workspace.succeed({"./interop", "--test-case=*devices that SYCL lists"}, twoDevices).out,
      " 1 passed");
}
