// What users stored with an earlier release still opens. Each file has the listing that its own
// release gave beside it.
#include "tests/support/workspace.hpp"

#include <filesystem>

using namespace dpcxx::test;
namespace fs = std::filesystem;

TEST_CASE_FIXTURE(Workspace, "inspect reads every stored file as its own release did") {
  size_t count = 0;
  for (const auto &entry : fs::recursive_directory_iterator(sourcePath("tests/released"))) {
    if (entry.path().extension() != ".json")
      continue;
    const std::string file = fs::path(entry.path()).replace_extension();
    const std::string folder = "extracted" + std::to_string(++count);
    CHECK(succeed({"dpcxx", "inspect", "--json", file, "--extract=" + folder}).out ==
          read(entry.path()));
    CHECK_FALSE(fs::is_empty(path(folder)));
  }
  CHECK(count >= 2);
  succeed({"dpcxx", "inspect", sourcePath("tests/released/0.1/program"), "--extract=."});
  succeed({toolPath("spirv-val"), "0-spir64.spv"});
}

static void checkRuns(const Workspace &workspace, const std::string &program, Environment device) {
  device["LD_LIBRARY_PATH"] = buildPath("lib");
  CHECK(workspace.succeed({program}, device).out == "121 12448\n");
}

TEST_CASE_FIXTURE(Workspace, "a program of 0.2 runs on today's runtime, and its object links") {
  succeed({"ar", "rcs", "libprogram.a", sourcePath("tests/released/0.2/program.o")});
  succeed({"dpcxx", "-fsycl", "-fsycl-targets=spir64,native_cpu", "libprogram.a"});
  const Arguments programs = {sourcePath("tests/released/0.2/program"), "./a.out"};
  for (const std::string &program : programs)
    checkRuns(*this, program, OnCpu);
  requireOpenClTools();
  for (const std::string &program : programs)
    checkRuns(*this, program, OnOpenCl);
}

TEST_CASE_FIXTURE(Workspace, "a program of 0.1 does not take today's runtime for its own") {
  const std::string needs =
      succeed({"readelf", "-d", sourcePath("tests/released/0.1/program")}).out;
  CHECK_CONTAINS(needs, "[libdpcxx-rt.so.1]");
  CHECK_CONTAINS(succeed({"readelf", "-d", buildPath("lib/libdpcxx-rt.so")}).out,
                 "soname: [libdpcxx-rt.so.2]");
}

TEST_CASE_FIXTURE(Workspace, "a link says to recompile an object of 0.1") {
  const std::string object = sourcePath("tests/released/0.1/program.o");
  succeed({"ar", "rcs", "libprogram.a", object});
  for (const Arguments &inputs :
       {Arguments{object}, {"-L.", "-lprogram"}, {"-shared", object}, {"-fsycl-link", object}}) {
    const std::string errors = fail(Arguments{"dpcxx", "-fsycl"} + inputs).err;
    CHECK_CONTAINS(errors, "program.o");
    CHECK_CONTAINS(errors, "dpcxx 0.1 compiled it");
    CHECK_CONTAINS(errors, "recompile it");
  }

  // One without kernels holds no record, and calls functions that are gone.
  succeed({"objcopy", "--remove-section=.llvm.offloading", object, "plain.o"});
  for (const char *linker : {"-fuse-ld=lld", "-fuse-ld=bfd"})
    CHECK_CONTAINS(fail({"dpcxx", "-fsycl", "plain.o", linker}).err, "recompile it");
}
