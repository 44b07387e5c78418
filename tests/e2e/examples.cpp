// The programs in examples/, built as their users would. tests/library has the one of the driver.
#include "tests/support/workspace.hpp"

using namespace dpcxx::test;

TEST_CASE_FIXTURE(Workspace, "the examples of one file print their results") {
  const std::pair<std::string, std::string> examples[] = {
      {"graph", "After 10 runs: 1023\n"}, {"joint_matrix", "4096 elements are 384\n"}};
  for (const auto &[name, output] : examples) {
    succeed({"dpcxx", "-fsycl", "-Wall", "-Werror", sourcePath("examples/" + name + ".cpp")});
    CHECK(succeed({"./a.out"}, OnCpu).out == output);
  }
  succeed({"dpcxx", "-fsycl", sourcePath("examples/work_group_timeline.cpp")});
  succeed({"./a.out", "timeline.json"}, OnCpu);
  CHECK_CONTAINS(read("timeline.json"), R"("ph")");
}

TEST_CASE_FIXTURE(Workspace, "the traced build gives a table, a trace and a program") {
  CHECK_CONTAINS(
      succeed({sourcePath("examples/traced_build")}, {{"DPCXX", buildPath("bin/dpcxx")}}).err,
      "on the critical path");
  CHECK_CONTAINS(read("traced.json"), "traceEvents");
  CHECK_CONTAINS(succeed({"./traced"}, OnCpu).out, "= 549756338176 on");
}

TEST_CASE_FIXTURE(Workspace, "the CMake project builds and runs") {
  succeed({"cmake", "-S", sourcePath("examples/cmake_project"), "-B", "build",
           "-DCMAKE_CXX_COMPILER=" + buildPath("bin/dpcxx"),
           "-DCMAKE_PREFIX_PATH=" + buildPath("")});
  succeed({"cmake", "--build", "build"});
  CHECK(succeed({"build/norm"}, OnCpu).out == "|(3, 4, 12)| = 13\n");
}
