// tests/toy_target/ adds a target with one folder and one line of the registry.
#include "tests/support/programs.hpp"
#include "tests/support/workspace.hpp"

using namespace dpcxx::test;

namespace {

struct ToyProject : Workspace {
  ToyProject() {
    write("a.cpp", programPrinting("VALUE", R"(
#ifdef __TOY__
extern "C" SYCL_EXTERNAL [[gnu::noinline]] int only_for_the_toy() { return 1; }
#define VALUE only_for_the_toy()
#else
#define VALUE 42
#endif)"));
  }

  const Arguments compiler = {buildPath("tests/dpcxx-toy")};
  const Arguments build =
      compiler + Arguments{"-fsycl", "-fsycl-targets=toy,native_cpu", "--offload-arch=toy_1"};
};

} // namespace

TEST_CASE_FIXTURE(ToyProject, "the new target has its phases, commands and report") {
  const std::string tree = succeed(build + Arguments{"a.cpp", "--print-phases"}).err;
  CHECK_CONTAINS(tree, "\"device-sycl (spirv64-unknown-unknown:toy_1)\"");
  CHECK_CONTAINS(tree, "backend, {14}, toy-listing, (device-sycl, toy_1)");
  CHECK_CONTAINS(tree, "toy-sort, {15}, toy-listing, (device-sycl, toy_1)");
  CHECK_CONTAINS(succeed(build + Arguments{"a.cpp", "-###"}).err, R"("--step" "toy")");
  CHECK_CONTAINS(succeed(compiler + Arguments{"--doctor"}).out, "toy sorter");
  CHECK_CONTAINS(fail(build + Arguments{"a.cpp", "-###"}, {{"PATH", path()}}).err, "needs 'sort'");
}

TEST_CASE_FIXTURE(ToyProject, "its code goes through an object into a program that still runs") {
  succeed(build + Arguments{"-O2", "-c", "a.cpp"});
  const std::string printed =
      succeed(compiler + Arguments{"-fsycl", "a.o", "-mllvm", "-print-after=toy-rename"}).err;
  CHECK_CONTAINS(printed, "IR Dump After toy-rename");
  CHECK_CONTAINS(printed, "@toy_1_");
  CHECK(succeed({"./a.out"}).out == "42");
  CHECK_CONTAINS(succeed(compiler + Arguments{"inspect", "a.out", "--extract=."}).out,
                 "image  toy-toy_1        listing");
  CHECK_CONTAINS(read("0-toy-toy_1.txt"), "only_for_the_toy\ntoy_1_");
}
