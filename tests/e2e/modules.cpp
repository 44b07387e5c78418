// No device pass may take what was compiled for the host.
#include "tests/support/programs.hpp"
#include "tests/support/workspace.hpp"

using namespace dpcxx::test;

namespace {

const Arguments Plain = {"dpcxx", "-std=c++20"}, Sycl = Plain + Arguments{"-fsycl", CpuOnly};
const std::string Sided =
    "#ifdef __SYCL_DEVICE_ONLY__\n#define SIDE 2\n#else\n#define SIDE 1\n#endif\n";

} // namespace

TEST_CASE_FIXTURE(Workspace, "a SYCL file can neither import a module nor be one") {
  write("m.cpp", "export module m;\n" + Sided + "export inline int side() { return SIDE; }\n");
  succeed(Plain + Arguments{"-x", "c++-module", "--precompile", "m.cpp", "-o", "m.pcm"});
  for (const std::string source :
       {"import m;", "import missing;", "import <vector>;", "import \"m.cpp\";", "int x; import m;",
        "void f() {}\nimport m;", "module;\n", "module m;", "export module other;"})
    for (const std::string cache : {"off", "headers"}) {
      CAPTURE(source);
      write("a.cpp", source);
      CHECK_CONTAINS(fail(Sycl + Arguments{"-fprebuilt-module-path=.", "-c", "a.cpp"},
                          {{"DPCXX_CACHE", cache}})
                         .err,
                     "use a header, or compile this file without -fsycl");
    }

  write("a.cpp", "struct module {};\nint\nimport = 0;\nstruct {} module;\nvoid f() {\nstruct "
                 "import {};\nimport m;\n}\n");
  succeed(Sycl + Arguments{"-c", "a.cpp"});
}

TEST_CASE_FIXTURE(Workspace, "each pass takes its own part of a precompiled header") {
  write("h.hpp", "#include <sycl/sycl.hpp>\n" + Sided +
                     "inline sycl::ext::oneapi::experimental::device_global<int> total;\ninline " +
                     kernelFunction("compute", "total + SIDE"));
  write("a.cpp", "int main() { return compute(); }\n");
  succeed(Sycl + Arguments{"-x", "c++-header", "h.hpp", "-o", "h.pch"});
  succeed(Sycl + Arguments{"-include-pch", "h.pch", "a.cpp"});
  CHECK(run({"./a.out"}, OnCpu).status == 2);
}

TEST_CASE_FIXTURE(Workspace, "a precompiled header without a part for each pass is not taken") {
  write("h.hpp", Sided);
  write("a.cpp", "SYCL_EXTERNAL int side() { return SIDE; }\n");
  succeed(Plain + Arguments{"-x", "c++-header", "h.hpp", "-o", "h.pch"});
  CHECK_CONTAINS(
      fail(Sycl + Arguments{"-include-pch", "h.pch", "-Xclang", "-fno-validate-pch", "-c", "a.cpp"})
          .err,
      "make it again");
}
