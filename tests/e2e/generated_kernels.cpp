// Random kernels must give the host's results. DPCXX_TEST_SEED is the first kernel's seed, and
// DPCXX_TEST_KERNELS their number.
#include "tests/support/kernel_generator.hpp"
#include "tests/support/workspace.hpp"

#include <algorithm>
#include <cstdlib>

using namespace dpcxx::test;

static uint64_t setting(const char *name, uint64_t fallback) {
  const char *value = std::getenv(name);
  return value ? std::stoull(value) : fallback;
}

static std::string programOf(uint64_t firstSeed, uint64_t count) {
  std::string text = "#include \"tests/support/generated_harness.hpp\"\n", names;
  for (uint64_t seed = firstSeed; seed < firstSeed + count; ++seed) {
    KernelGenerator generator(seed);
    text += generator.definition();
    names += (names.empty() ? "" : ", ") + generator.name();
  }
  return text + "int main() { checkAll<" + names + ">(); }\n";
}

static void checkKernels(const Arguments &flags, const Environment &device) {
  constexpr uint64_t KernelsInProgram = 25;
  const uint64_t start = setting("DPCXX_TEST_SEED", 1),
                 end = start + setting("DPCXX_TEST_KERNELS", 4);
  for (uint64_t seed = start; seed < end; seed += KernelsInProgram) {
    const uint64_t count = std::min(KernelsInProgram, end - seed);
    const Workspace workspace;
    workspace.write("kernels.cpp", programOf(seed, count));
    for (const std::string level : {"-O0", "-O2"}) {
      INFO("seeds from ", seed, " at ", level);
      Arguments command = {
          "dpcxx",       "-fsycl", level,    "-w", "-ffp-contract=off", "-I" + sourcePath(""),
          "kernels.cpp", "-o",     "kernels"};
      command.insert(command.end(), flags.begin(), flags.end());
      const Result build = workspace.run(command);
      CHECK_MESSAGE(build.status == 0, build.err);
      if (build.status != 0)
        continue;
      const Result run = workspace.run({"./kernels"}, device);
      CHECK_MESSAGE(occurrences(run.out, "agrees") == count, run.out, run.err);
      if (device == OnCpu)
        continue;
      workspace.succeed({"dpcxx", "--step", "inspect", "kernels", "--extract=images" + level});
      for (const auto &image :
           std::filesystem::directory_iterator(workspace.path("images" + level)))
        if (image.path().extension() == ".spv")
          workspace.succeed({toolPath("spirv-val"), image.path()});
    }
  }
}

TEST_CASE("generated kernels on the CPU target") {
  checkKernels({"-fsycl-targets=native_cpu"}, OnCpu);
}

TEST_CASE("generated kernels from LLVM's back end") {
  checkKernels({"-fsycl-targets=spir64"}, OnOpenCl);
}

TEST_CASE("generated kernels from the translator") {
  requireOpenClTools();
  checkKernels({"-fsycl-targets=spir64", "-fno-sycl-use-spirv-backend-for-spirv-gen"}, OnOpenCl);
}
