// SYCL objects that are made from OpenCL's, in a program that calls OpenCL through a loader.
#include "tests/support/workspace.hpp"

using namespace dpcxx::test;

TEST_CASE("SYCL and OpenCL share contexts, queues, events, buffers and kernels") {
  const Workspace workspace;
  workspace.succeed(
      {"dpcxx", "-fsycl", "-fsycl-targets=spir64,native_cpu", "-Wall", "-Wextra", "-Werror",
       "-I" + sourcePath(""), sourcePath("tests/device/opencl/native_objects.cpp"),
       sourcePath("tests/support/doctest_main.cpp"), "-l:libOpenCL.so.1", "-o", "interop"});
  CHECK_CONTAINS(workspace.succeed({"./interop"}).out, "SUCCESS");
}
