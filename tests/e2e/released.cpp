// What users stored with an earlier release still opens, links and runs.
#include "tests/support/workspace.hpp"

#include <filesystem>

using namespace dpcxx::test;

static std::vector<std::string> releases() {
  std::vector<std::string> folders;
  for (const auto &entry : std::filesystem::directory_iterator(sourcePath("tests/released")))
    if (entry.is_directory())
      folders.push_back(entry.path());
  REQUIRE_FALSE(folders.empty());
  return folders;
}

static void checkRuns(const Workspace &workspace, const std::string &program) {
  for (const char *device : {"native_cpu:*", "opencl:*"}) {
    INFO(program, " on ", device);
    const Environment environment = {{"ONEAPI_DEVICE_SELECTOR", device},
                                     {"LD_LIBRARY_PATH", buildPath("lib")}};
    CHECK(workspace.succeed({program}, environment).out == "121 12448\n");
  }
}

TEST_CASE_FIXTURE(Workspace, "a stored program runs on today's runtime") {
  for (const std::string &release : releases()) {
    checkRuns(*this, release + "/program");
    CHECK_CONTAINS(succeed({"dpcxx", "inspect", release + "/program"}).out, "sm_90");
  }
}

TEST_CASE_FIXTURE(Workspace, "a stored fat object links, from an archive") {
  const std::string targets = hasCudaToolkit() ? "-fsycl" : "-fsycl-targets=spir64,native_cpu";
  for (const std::string &release : releases()) {
    succeed({"ar", "rcs", "libprogram.a", release + "/program.o"});
    succeed({"dpcxx", "-fsycl", targets, "libprogram.a"});
    checkRuns(*this, "./a.out");
  }
}
