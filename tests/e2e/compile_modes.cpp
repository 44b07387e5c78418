#include "tests/support/programs.hpp"
#include "tests/support/workspace.hpp"

using namespace dpcxx::test;

namespace {
struct SidedProgram : Workspace {
  SidedProgram() {
    write("a.cpp", programPrinting("SIDE", SidedPrologue));
    write("device_only.hpp", "#define SIDE 42\n");
  }
  std::string linkAndRun(const std::string &input) const {
    succeed({"dpcxx", "-fsycl", CpuOnly, input, "-o", "app"});
    return succeed({"./app"}).out;
  }
};
} // namespace

TEST_CASE_FIXTURE(SidedProgram, "a default build runs on the CPU target and on OpenCL") {
  const Result build = succeed({"dpcxx", "-fsycl", "a.cpp"});
  CHECK(build.out + build.err == "");
  CHECK(succeed({"env", "-i", "./a.out"}).out == "42");
  CHECK(succeed({"./a.out"}, OnOpenCl).out == "42");
}

TEST_CASE_FIXTURE(SidedProgram, "-E is stable text that covers every pass and compiles again") {
  const std::string text = succeed({"dpcxx", "-fsycl", "-E", "a.cpp"}).out;
  CHECK(contains(text, "\"./device_only.hpp\""));
  CHECK(text.find('\0') == std::string::npos);
  CHECK((text == succeed({"dpcxx", "-fsycl", "-E", "--offload-compress", "a.cpp", "-o", "-"}).out));
  write("whole.ii", text);
  std::filesystem::remove(path("device_only.hpp"));
  CHECK(linkAndRun("whole.ii") == "42");
}

TEST_CASE_FIXTURE(SidedProgram, "the -M family writes one rule with the includes of every pass") {
  CHECK(succeed({"dpcxx", "-fsycl", CpuOnly, "-MM", "a.cpp"}).out ==
        "a.o: a.cpp \\\n  device_only.hpp\n");
  write("Makefile", "o/a.o: a.cpp\n\t$(CXX) -fsycl $(FLAGS) -MD -MP -c $< -o $@\n-include o/a.d\n");
  write("o/keep", "");
  const Arguments make = {"make", "CXX=" + buildPath("bin/dpcxx"), std::string("FLAGS=") + CpuOnly};
  succeed(make);
  CHECK(read("o/a.d").starts_with("o/a.o: a.cpp"));
  CHECK(contains(read("o/a.d"), "sycl/sycl.hpp"));
  CHECK(contains(read("o/a.d"), "\ndevice_only.hpp:"));
  CHECK_CONTAINS(succeed(make).out, "up to date");
  write("device_only.hpp", "#define SIDE 43\n");
  succeed(make);
  CHECK(linkAndRun("o/a.o") == "43");

  succeed({"dpcxx", "-fsycl", CpuOnly, "-fsyntax-only", "-MMD", "-MF", "x.d", "-MT", "t", "a.cpp"});
  CHECK(read("x.d") == "t: a.cpp \\\n  device_only.hpp\n");
}

TEST_CASE_FIXTURE(SidedProgram, "assembly and IR keep the device code") {
  succeed({"dpcxx", "-fsycl", CpuOnly, "-S", "a.cpp"});
  CHECK(linkAndRun("a.s") == "42");
  succeed({"dpcxx", "-fsycl", CpuOnly, "-S", "-emit-llvm", "a.cpp"});
  CHECK(contains(read("a.ll"), "@main("));
  CHECK(linkAndRun("a.ll") == "42");
}

TEST_CASE_FIXTURE(SidedProgram, "standard input reaches every pass, and -o - writes an object") {
  succeed({"sh", "-c", "\"$0\" -fsycl $1 -x c++ -c - -o - <a.cpp >piped.o", buildPath("bin/dpcxx"),
           CpuOnly});
  CHECK(linkAndRun("piped.o") == "42");
}

TEST_CASE_FIXTURE(SidedProgram, "-save-temps keeps distinct files and changes nothing else") {
  write("d/a.cpp", "#include <sycl/sycl.hpp>\n" + kernelFunction("other", "7"));
  write("out/keep", "");
  succeed({"dpcxx", "-fsycl", "a.cpp", "d/a.cpp", "-o", "plain"});
  succeed({"dpcxx", "-fsycl", "a.cpp", "d/a.cpp", "-o", "out/saved", "-save-temps=obj"});
  CHECK((read("plain") == read("out/saved")));
  std::map<std::string, int> counts;
  for (const auto &entry : std::filesystem::directory_iterator(path("out")))
    ++counts[entry.path().extension()];
  CHECK(counts[".ii"] == 6);
  CHECK(counts[".s"] == 2);
  CHECK(counts[".spv"] == 2);
  CHECK(exists("out/a-sycl-spir64-unknown-unknown.bc"));
}

TEST_CASE_FIXTURE(SidedProgram, "device-only gives each target's code in each form") {
  succeed({"dpcxx", "-fsycl", "-fsycl-device-only", "a.cpp"});
  CHECK(read("a-sycl-spir64-unknown-unknown.bc").starts_with("BC"));
  CHECK(read("a-sycl-native_cpu.bc").starts_with("BC"));
  CHECK(contains(succeed({"dpcxx", "-fsycl-device-only", "-S", "a.cpp", "-o", "-"}).out,
                 "store i32 42"));
  succeed({"dpcxx", "-fsycl-device-only", "-fsycl-device-obj=spirv", "a.cpp", "-o", "a.spv"});
  succeed({toolPath("spirv-val"), "a.spv"});
}

TEST_CASE_FIXTURE(SidedProgram, "device-only assembly for NVIDIA is PTX" * needsCuda()) {
  succeed({"dpcxx", "-fsycl-device-only", "--offload-arch=sm_90", "-S", "-fsycl-device-obj=asm",
           "a.cpp"});
  CHECK_CONTAINS(read("a-sycl-nvptx64-nvidia-cuda-sm_90.s"), ".target sm_90");
}

TEST_CASE_FIXTURE(SidedProgram, "a user's precompiled header serves every pass until it is stale") {
  write("all.hpp", std::string("#pragma once\n#include <sycl/sycl.hpp>\n") + SidedPrologue);
  write("user.cpp", programPrinting("SIDE"));
  succeed({"dpcxx", "-fsycl", "-x", "c++-header", "all.hpp", "-o", "all.pch"});
  const Arguments use = {"dpcxx", "-fsycl", "-include-pch", "all.pch", "user.cpp"};
  succeed(use);
  CHECK(succeed({"./a.out"}, OnCpu).out == "42");
  CHECK(succeed({"./a.out"}, OnOpenCl).out == "42");
  write("device_only.hpp", "#define SIDE 4200\n");
  CHECK_CONTAINS(fail(use).err, "device_only.hpp' has been modified");
}

TEST_CASE_FIXTURE(Workspace, "without -fsycl it is an ordinary compiler, whatever the triple") {
  write("f.c", "int twice(int x) { return 2 * x; }\n");
  write("g.S",
        "#define NAME seven\n.globl NAME\nNAME: mov $7, %eax\nret\n.section .note.GNU-stack\n");
  write("m.cpp", "#ifdef SYCL_LANGUAGE_VERSION\n#error\n#endif\nextern \"C\" int twice(int), "
                 "seven();\nint main() { return twice(seven()); }\n");
  succeed({"dpcxx", "m.cpp", "g.S", "-x", "c", "f.c"});
  CHECK(run({"./a.out"}).status == 14);
  CHECK_LACKS(succeed({"readelf", "-d", "a.out"}).out, "dpcxx");
  succeed({"dpcxx", "-target", "spir64-unknown-unknown", "-x", "c", "f.c", "-emit-llvm", "-S"});
  CHECK_CONTAINS(read("f.ll"), "spir_func i32 @twice(");
}

TEST_CASE_FIXTURE(Workspace,
                  "a call that an attribute forbids is reported unless it is optimised away") {
  write("a.cpp", R"(
    [[gnu::warning("too slow")]] void slow();
    [[gnu::error("too wrong")]] void wrong();
    inline void check(bool isWrong) { if (isWrong) wrong(); }
    void f() { slow(); check(WRONG); })");
  const Arguments compile = {"dpcxx", "-fsycl", "-O2", "-c", "a.cpp"};
  CHECK_CONTAINS(succeed(compile + Arguments{"-DWRONG=false"}).err, "attribute: too slow");
  CHECK_CONTAINS(fail(compile + Arguments{"-DWRONG=true"}).err, "attribute: too wrong");
}
