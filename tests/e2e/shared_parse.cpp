// One device parse serves all targets, unless the code tells them apart.
#include "tests/support/programs.hpp"
#include "tests/support/workspace.hpp"

#include <sstream>

using namespace dpcxx::test;

namespace {

const std::string Shares = "native_cpu shares the parse for spir64\n";
const std::string Apart = "native_cpu cannot share the parse for spir64: ";

struct Sharing : Workspace {
  /// What -v says of the followers.
  std::string decisions(const Arguments &flags) const {
    std::istringstream log(succeed(Arguments{"dpcxx", "-fsycl", "-v"} + flags).err);
    std::string found;
    for (std::string line; std::getline(log, line);)
      if (contains(line, "the parse for"))
        found += line.substr(line.find("remark: ") + 8) + "\n";
    return found;
  }

  std::string decisionsFor(const std::string &source, const Arguments &flags = {}) const {
    write("a.cpp", source);
    return decisions(flags + Arguments{"-fsyntax-only", "-fsycl-device-only", "a.cpp"});
  }

  /// The one IR file that a device-only build writes whose name holds `part`.
  std::string irOf(const std::string &part, const Arguments &flags) const {
    succeed(Arguments{"dpcxx", "-fsycl", "-fsycl-device-only", "-S", "-emit-llvm", "a.cpp"} +
            flags);
    std::string text;
    for (const auto &entry : std::filesystem::directory_iterator(path()))
      if (const std::string name = entry.path().filename(); name.ends_with(".ll")) {
        text += contains(name, part) ? read(name) : "";
        std::filesystem::remove(entry.path());
      }
    REQUIRE(contains(text, "define "));
    return text;
  }
};

/// Has all that the targets' ABIs pass, return or lay out differently.
constexpr const char *Calls = R"(
#include <complex>
#include <cstdio>
#include <sycl/sycl.hpp>
struct Pair { float x, y; };
struct Wide { long double value = 1.5L; int count; };
struct Large { double cells[5]; };
using Floats = float __attribute__((vector_size(16)));
constexpr Wide table[] = {{2.5L, 1}, {3.5L, 2}};
SYCL_EXTERNAL Pair elsewhere(Pair, Large, bool, char);
SYCL_EXTERNAL Wide exported(Wide wide, Floats, __int128, _Float16) { return wide; }
void launch(sycl::queue &queue, Wide *wide, std::complex<float> *z) {
  queue.single_task([=] {
    wide[0] = Wide();
    wide[1] = table[wide->count];
    z[0] = z[1] * z[2] + elsewhere({1, 2}, {}, true, 'c').y;
    std::printf("%f %s", z->real(), __func__);
  });
}
)";

} // namespace

TEST_CASE_FIXTURE(Sharing, "the CPU gets the same IR from a shared parse as from its own") {
  write("a.cpp", Calls);
  CHECK(decisions({"-fsyntax-only", "a.cpp"}) == Shares);
  CHECK(irOf("native_cpu", {}) == irOf("native_cpu", {CpuOnly}));
}

TEST_CASE_FIXTURE(Sharing, "so does each architecture of NVIDIA's" * needsCuda()) {
  write("a.cpp", Calls);
  const Arguments all = {"-fsycl-targets=nvidia_gpu_sm_80,nvidia_gpu_sm_90,spir64"};
  CHECK(decisions(all + Arguments{"-c", "a.cpp"}) == "nvptx64-sm_80 shares the parse for spir64\n"
                                                     "nvptx64-sm_90 shares the parse for spir64\n");
  CHECK(irOf("sm_90", all) == irOf("sm_90", {"--offload-arch=sm_90"}));
  succeed({"dpcxx", "-fsycl", "--offload-arch=sm_90", "-fsycl-device-only", "-fsycl-device-obj=asm",
           "-S", "a.cpp"});
}

TEST_CASE_FIXTURE(Sharing, "each way of telling the CPU from spir64 is noticed") {
  const std::string macro = "the code uses the macro __SYCL_NATIVE_CPU__";
  const std::pair<const char *, std::string> cases[] = {
      {"#ifdef __SYCL_NATIVE_CPU__\n#endif", macro},
      {"#if 0\n#elif __SYCL_NATIVE_CPU__ > 0\n#endif", macro},
      {"#define JOIN(a, b) a##b\n#if JOIN(__SYCL_NATIVE, _CPU__)\n#endif", macro},
      {"#define TEXT(a) #a\n#define VALUE(a) TEXT(a)\nauto text = VALUE(__SYCL_NATIVE_CPU__);",
       macro},
      {"int alignment = __BIGGEST_ALIGNMENT__ + __BITINT_MAXWIDTH__;",
       "the code uses the macro __BI"},
      {"#ifndef SPIR\n#endif", "the code uses the macro SPIR"},
      {"#undef SPIR64", "the code uses the macro SPIR64"},
      {"#if __has_builtin(__builtin_ia32_pause)\n#endif", "__has_builtin(__builtin_ia32_pause)"},
      {"bool is = __is_target_arch(x86_64);", "__is_target_arch(x86_64) differs"},
      {"#if __has_feature(tls)\n#endif", "__has_feature(tls) differs"},
      {"#define NAME(a) gnu::a\n#if __has_cpp_attribute(NAME(interrupt))\n#endif",
       "__has_cpp_attribute(gnu::interrupt) differs"},
      {"struct Three { char c[3]; }; int size = sizeof(_Atomic(Three));", "the code uses _Atomic"},
      {"SYCL_EXTERNAL void f() { asm(\"\"); }", "device code has inline assembly"}};
  for (const auto &[source, reason] : cases)
    CHECK_CONTAINS(decisionsFor(source), Apart + reason);

  CHECK(decisionsFor(R"(
#if defined(__SPIR__) && __SPIR64__ && __x86_64__ && !defined(__NVPTX__) && __has_builtin(__builtin_trap)
void host() { asm("pause"); }
#else
__SYCL_NATIVE_CPU__
#endif
)") == Shares);
  CHECK(decisionsFor("", {"-std=c++20", "-O3", "-g", "-ffast-math", "-march=haswell"}) == Shares);
  // The planner sees these, so the passes run side by side.
  for (const char *flag : {"-fsanitize=address", "--coverage"})
    CHECK(decisionsFor("", {flag}) == "");
  CHECK(decisionsFor("", {"-Xsycl-target-frontend=spir64", "-DOWN"}) == "");
}

TEST_CASE_FIXTURE(Sharing, "every target has the host's va_list and lock-free sizes") {
  const std::string source = "static_assert(sizeof(__builtin_va_list) == 24);\n"
                             "static_assert(__atomic_always_lock_free(16, 0) == WIDE);\n";
  CHECK(decisionsFor(source, {"-DWIDE=0"}) == Shares);
  CHECK(decisionsFor(source, {"-DWIDE=1", "-march=haswell"}) == Shares);
  CHECK(decisionsFor(source, {"-DWIDE=1", "-mcx16"}) == Shares);
  CHECK(decisionsFor(source, {"-DWIDE=1", "-march=haswell", CpuOnly}) == "");
}

TEST_CASE_FIXTURE(Sharing, "architectures share a parse that spir64 cannot" * needsCuda()) {
  const Arguments all = {"-fsycl-targets=spir64,nvidia_gpu_sm_80,nvidia_gpu_sm_90"};
  CHECK(decisionsFor(R"(
SYCL_EXTERNAL unsigned lane() {
  unsigned id = 0;
#ifdef __NVPTX__
  asm("mov.u32 %0, %%laneid;" : "=r"(id));
  id += __nvvm_read_ptx_sreg_tid_x();
#endif
  return id;
})",
                     all) ==
        "nvptx64-sm_80 cannot share the parse for spir64: the code uses the macro __NVPTX__\n"
        "nvptx64-sm_90 shares the parse for nvptx64-sm_80\n");
  CHECK_CONTAINS(decisionsFor("#if __SYCL_CUDA_ARCH__ >= 900\n#endif", all),
                 "sm_90 cannot share the parse for nvptx64-sm_80");

  const Arguments withCpu = {"-fsycl-targets=native_cpu,nvidia_gpu_sm_90"};
  CHECK(decisionsFor("#include <sycl/sycl.hpp>", withCpu) ==
        "native_cpu shares the parse for nvptx64-sm_90\n");
  CHECK_CONTAINS(decisionsFor("#ifdef __SPIR__\n#endif", withCpu), "uses the macro __SPIR__");
  write("a.cpp", "SYCL_EXTERNAL int id() { return __nvvm_read_ptx_sreg_tid_x(); }");
  CHECK_CONTAINS(fail(Arguments{"dpcxx", "-fsycl", "-fsycl-device-only", "a.cpp"} + withCpu).err,
                 "only when compiling for native_cpu");
}

TEST_CASE_FIXTURE(Sharing, "a test in a cached or precompiled header counts, as do its includes") {
  write("cpu.hpp", "constexpr int Target = 2;\n");
  write("target.hpp", R"(#pragma once
#include <sycl/sycl.hpp>
#if defined(__SYCL_NATIVE_CPU__)
#include "cpu.hpp"
#elif defined(__SPIR__)
constexpr int Target = 1;
#else
constexpr int Target = 0;
#endif
struct Pair { float x, y; };
SYCL_EXTERNAL Pair swapped(Pair);
)");
  write("a.cpp", R"(#include "target.hpp"
int main() {
  sycl::queue queue;
  int *result = sycl::malloc_shared<int>(1, queue);
  queue.single_task([=] { *result = Target * int(swapped({1, 10}).x); }).wait();
  return *result;
})");
  // This file shares its parse, and its function must still suit the other's call.
  write("b.cpp", R"(struct Pair { float x, y; };
SYCL_EXTERNAL Pair swapped(Pair pair) {
#ifdef __SPIR__
  return {pair.y, pair.x};
#else
  return {};
#endif
})");
  for (const int build : {1, 2, 3}) {
    CAPTURE(build);
    CHECK(decisions({"-c", "-MD", "a.cpp"}).starts_with(Apart));
  }
  CHECK_CONTAINS(read("a.d"), "cpu.hpp");
  CHECK(decisions({"a.o", "b.cpp"}) == Shares);
  CHECK(run({"./a.out"}, OnCpu).status == 20);
  CHECK(run({"./a.out"}, OnOpenCl).status == 10);

  write("plain.hpp", "constexpr int Plain = 1;\n");
  write("tests.hpp", "#ifdef __SYCL_NATIVE_CPU__\n#endif\n");
  for (const char *header : {"plain.hpp", "tests.hpp"}) {
    succeed({"dpcxx", "-fsycl", "-x", "c++-header", header, "-o", "header.pch"});
    CHECK(decisionsFor("", {"-include-pch", "header.pch"})
              .starts_with(header[0] == 'p' ? Shares : Apart));
  }
}

TEST_CASE_FIXTURE(Sharing, "a long double that a kernel writes has the host's format") {
  write("a.cpp", R"(#include <sycl/sycl.hpp>
struct Wide { int count; long double value; };
constexpr Wide table[] = {{1, 2.5L}, {2, 1.0L / 3}};
int main() {
  sycl::queue queue;
  Wide *wide = sycl::malloc_shared<Wide>(2, queue);
  wide->count = 1;
  queue.single_task([=] { wide[1] = table[wide->count]; wide->value = 1.5L; }).wait();
  return wide[0].value != 1.5L || wide[1].value != 1.0L / 3;
})");
  succeed({"dpcxx", "-fsycl", allTargets(), "a.cpp"});
  succeed({"./a.out"}, OnCpu);
  succeed({"./a.out"}, OnOpenCl);
}

TEST_CASE_FIXTURE(Sharing, "code that one target cannot compile is an error that names only it") {
  write("a.cpp", "SYCL_EXTERNAL long now() { return __builtin_ia32_rdtsc(); }");
  CHECK_CONTAINS(fail({"dpcxx", "-fsycl", "-c", "a.cpp"}).err, "only when compiling for spir64\n");
  write("a.cpp", R"(SYCL_EXTERNAL void f(float &x) {
#ifdef __SYCL_DEVICE_ONLY__
  asm("abs.f32 %0, %1;" : "=f"(x) : "f"(x));
#endif
})");
  const std::string errors = fail({"dpcxx", "-fsycl", CpuOnly, "-c", "a.cpp"}).err;
  CHECK_CONTAINS(errors, "a.cpp:3:3: error: device code cannot use inline assembly with another");
  CHECK_CONTAINS(errors, "only when compiling for native_cpu\n");
}

TEST_CASE_FIXTURE(Sharing, "a shared diagnostic comes once, and names the targets that it is for") {
  write("a.cpp", "#ifdef __SYCL_DEVICE_ONLY__\n#warning devices\n#endif\n#warning all\n");
  const std::string errors = succeed({"dpcxx", "-fsycl", "-c", "a.cpp"}).err;
  CHECK(occurrences(errors, "warning: ") == 2);
  CHECK(occurrences(errors, "only when compiling for") == 1);
  CHECK_CONTAINS(errors, "only when compiling for spir64 and native_cpu\n");
}
