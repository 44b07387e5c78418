#include "tests/support/programs.hpp"
#include "tests/support/workspace.hpp"

using namespace dpcxx::test;

TEST_CASE_FIXTURE(Workspace,
                  "each pass gets its own macros and flags, and the host's type layouts") {
  write("a.cpp", R"(
#include <cstddef>
static_assert(SYCL_LANGUAGE_VERSION == 202012L && __SYCL_UNNAMED_LAMBDA__ && __cplusplus == 202002L);
static_assert(sizeof(long double) == 16 && alignof(std::max_align_t) == 16 && __AVX2__);
#if defined(__INTEL_LLVM_COMPILER) || defined(__CUDA_ARCH__)
#error claims to be another compiler
#elif !defined(__SYCL_DEVICE_ONLY__)
#if !HOST || DEVICE || SPIR
#error wrong flags for the host
#endif
#elif HOST || !DEVICE || SPIR + __SYCL_NATIVE_CPU__ != __SPIR__ || __SPIR__ + __NVPTX__ != 1
#error wrong flags for a device
#elif __NVPTX__ && (__SYCL_CUDA_ARCH__ != 900 || !__SYCL_TARGET_NVIDIA_GPU_SM_90__)
#error wrong architecture
#endif
)");
  CHECK(succeed({"dpcxx", "-fsycl", allTargets(), "-fsyntax-only", "-std=c++20", "-march=haswell",
                 "-Xarch_host", "-DHOST", "-Xarch_device", "-DDEVICE",
                 "-Xsycl-target-frontend=spir64", "-DSPIR -Wall", "a.cpp"})
            .err == "");
}

TEST_CASE_FIXTURE(Workspace,
                  "host instrumentation and hardening pass -Werror and stay off the GPU passes") {
  write("a.cpp", programPrinting("42", R"(
#include <omp.h>
static const int planted = [] {
  int threads = 0;
#pragma omp parallel num_threads(2) reduction(+ : threads)
  threads += 1;
  int *cells = new int[2]();
  const int value = cells[std::getenv("OVERFLOW") ? threads : 0];
  delete[] cells;
  return value;
}();
)"));
  succeed({"dpcxx", "-fsycl", allTargets(), "-O1", "-g", "-Wall", "-Werror",
           "-fsanitize=address,undefined", "--coverage", "-fcf-protection",
           "-fstack-protector-strong", "-fstack-clash-protection", "-D_FORTIFY_SOURCE=2",
           "-qopenmp", "a.cpp", "-o", "app"});
  CHECK(succeed({"./app"}, OnCpu).out == "42");
  CHECK_CONTAINS(succeed({"llvm-cov-22", "gcov", "-n", "app-a.gcda"}).out, "File 'a.cpp'");
  CHECK_CONTAINS(fail({"./app"}, {{"OVERFLOW", "1"}}).err, "heap-buffer-overflow");
}

TEST_CASE_FIXTURE(Workspace, "link-time optimisation keeps the images") {
  for (const std::string name : {"full", "thin", "none"})
    write(name + ".cpp",
          "#include <sycl/sycl.hpp>\n" + kernelFunction(name, std::to_string(name[0])));
  write("main.cpp", "#include <cstdio>\nint full(), thin(), none();\nint main() { "
                    "std::printf(\"%c%c%c\", full(), thin(), none()); }\n");
  succeed({"dpcxx", "-fsycl", CpuOnly, "-O2", "-c", "-flto", "full.cpp"});
  succeed({"dpcxx", "-fsycl", CpuOnly, "-O2", "-c", "-flto=thin", "thin.cpp"});
  succeed({"dpcxx", "-fsycl", CpuOnly, "-O2", "-c", "none.cpp"});
  succeed({"llvm-ar-22", "rcs", "libthin.a", "thin.o"});
  for (const char *mode : {"-flto", "-flto=thin"}) {
    succeed(
        {"dpcxx", "-fsycl", CpuOnly, "-O2", mode, "main.cpp", "full.o", "none.o", "-L.", "-lthin"});
    CHECK(succeed({"./a.out"}).out == "ftn");
  }
}

TEST_CASE_FIXTURE(Workspace,
                  "the oddities of real Makefiles are taken, and images may be compressed") {
  write("a.cpp", programPrinting("42"));
  const Result build = succeed({"dpcxx", "-fsycl", "--gcc-toolchain=", "-std=c++14",
                                "-sycl-std=2020", "-fp-model=precise", "-fpreview-breaking-changes",
                                "-flink-huge-device-code", "-fno-sycl-id-queries-fit-in-int",
                                "-fsycl-device-code-split", "-fsycl-max-parallel-link-jobs=1",
                                "--offload-compress", "-Xs", "-cl-mad-enable", "a.cpp", "-lsycl"});
  CHECK(build.err ==
        "dpcxx: warning: SYCL 2020 needs C++17, which is used instead of '-std=c++14'\n");
  CHECK(succeed({"./a.out"}, OnOpenCl).out == "42");
  CHECK(contains(read("a.out"), "-cl-mad-enable"));
}

TEST_CASE_FIXTURE(Workspace, "any CUDA toolkit gives a plan or a precise error") {
  write("a.cpp", "");
  const Arguments command = {
      "dpcxx", "-fsycl", "-fsycl-targets=nvptx64-nvidia-cuda", "--cuda-path=cuda", "-###", "a.cpp"};
  CHECK_CONTAINS(fail(command).err, "cuda does not exist");
  install("cuda/bin/ptxas", "echo \"'sm_52','sm_35'\"");
  CHECK_CONTAINS(fail(command).err, "cuda lacks bin/fatbinary, nvvm/libdevice/libdevice.10.bc");
  install("cuda/bin/fatbinary", "");
  write("cuda/nvvm/libdevice/libdevice.10.bc", "");
  CHECK(contains(succeed(command).err, "--gpu-name=sm_35"));
  install("cuda/bin/ptxas", "echo \"'sm_200','sm_120'\"");
  CHECK(contains(succeed(command).err, "--gpu-name=sm_120"));

  install("bin/nvidia-smi", "echo 12.0");
  CHECK(contains(
      succeed({"dpcxx", "-fsycl", "--offload-arch=native", "--cuda-path=cuda", "-###", "a.cpp"},
              {{"PATH", path("bin")}})
          .err,
      "--gpu-name=sm_120"));
}

TEST_CASE_FIXTURE(Workspace, "every option in --help is in the manual") {
  const std::string help = succeed({"dpcxx", "--help"}).out,
                    manual = read(sourcePath("docs/options.md"));
  size_t options = 0;
  for (size_t at = help.find("\n  -"); at != std::string::npos;
       at = help.find("\n  -", at + 1), ++options) {
    std::string name = help.substr(at + 3, help.find_first_of(" =<\n", at + 3) - at - 3);
    const std::string bracketed =
        name.starts_with("-fno-") ? "-f[no-]" + name.substr(5) : "-f[no-]" + name.substr(2);
    CHECK_MESSAGE((contains(manual, "`" + name) || contains(manual, "`" + bracketed)), name);
  }
  CHECK(options > 70);
}
