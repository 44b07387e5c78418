// The AMD target as far as it goes without a GPU: its code objects, as LLVM's tools read them.
#include "tests/support/workspace.hpp"

#include <cstdlib>
#include <regex>

using namespace dpcxx::test;

namespace {

/// Each function has one kernel, which is named after it.
constexpr const char *Kernels = R"(
#include <sycl/sycl.hpp>
using namespace sycl;
namespace oneapi = ext::oneapi;
template <memory_order Order, memory_scope Scope, typename T> using Atomic = atomic_ref<T, Order, Scope>;
struct Table { alignas(64) int values[100]; };
static int lookUp(Table copy, size_t i) { return copy.values[i]; }
constexpr specialization_id<int> Factor(3);
oneapi::experimental::device_global<int> total;

void table(queue &q, int *out) { q.parallel_for(100, [=, t = Table()](size_t i) { out[i] = lookUp(t, i); }); }
void tiled(queue &q, float *out) {
  q.submit([&](handler &h) {
    local_accessor<float> tile(128, h);
    h.parallel_for(nd_range<2>({64, 64}, {4, 32}), [=](nd_item<2> item) [[sycl::reqd_work_group_size(4, 32)]] {
      auto &own = *oneapi::group_local_memory_for_overwrite<float[130]>(item.get_group());
      const size_t i = item.get_local_linear_id();
      own[i] = tile[i] = out[i];
      group_barrier(item.get_group());
      out[i] = tile[127 - i] + own[i ^ 1];
    });
  });
}
void large(queue &q, int *out) {
  q.parallel_for(nd_range<1>(64, 64), [=](nd_item<1> item) {
    auto &block = *oneapi::group_local_memory_for_overwrite<int[20000]>(item.get_group());
    block[out[0]] = 1;
    out[1] = block[out[2]];
  });
}
void relaxed(queue &q, unsigned *p) { q.single_task([=] { Atomic<memory_order::relaxed, memory_scope::device, unsigned>(*p) += 1; }); }
void ordered(queue &q, unsigned *p) { q.single_task([=] { Atomic<memory_order::acq_rel, memory_scope::system, unsigned>(*p) += 1; }); }
void floating(queue &q, float *p) { q.single_task([=] { Atomic<memory_order::relaxed, memory_scope::device, float>(*p) += p[1]; }); }
void whole(queue &q, size_t *out) { q.parallel_for(nd_range<1>(64, 64), [=](nd_item<1> item) { *out = item.get_sub_group().get_max_local_range()[0]; }); }
void part(queue &q, size_t *out) {
  q.parallel_for(nd_range<1>(64, 64), [=](nd_item<1> item) [[sycl::reqd_sub_group_size(16)]] { *out = item.get_sub_group().get_max_local_range()[0]; });
}
void sum(queue &q, int *p) {
  q.parallel_for(nd_range<1>(64, 64), [=](nd_item<1> item) { *p = reduce_over_group(item.get_sub_group(), p[item.get_local_id(0)], plus<>()); });
}
void divide(queue &q, float *p) { q.single_task([=] { p[0] /= p[1]; }); }
void timed(queue &q, uint64_t *p) {
  q.single_task([=] { p[0] = khr::clock<khr::clock_scope::work_group>(), p[1] = khr::clock_realtime<khr::clock_scope::device>(); });
}
void trapping(queue &q, uint64_t *p) {
  q.single_task([=] {
    if (p[0] == 0) __builtin_trap();
    if (p[1] == 0) *(volatile uint64_t *)p = 1, __builtin_trap();
    p[2] += 77;
  });
}
void talk(queue &q, double *p) {
  q.submit([&](handler &h) {
    h.single_task([=](kernel_handler constants) {
      total += constants.get_specialization_constant<Factor>();
      assert(*p > 0);
      oneapi::experimental::printf("%f\n", sycl::sin(*p));
    });
  });
}
int main() { queue q; table(q, nullptr); q.wait(); }
)";

/// Without ROCm's device libraries, CTest reports such cases as skipped.
doctest::test_suite needsRocm() { return {"rocm"}; }

/// From `begin` to the next `end`.
std::string between(const std::string &text, const std::string &begin, const std::string &end) {
  const size_t start = text.find(begin);
  REQUIRE_MESSAGE(start != std::string::npos, begin, " is not in ", text);
  return text.substr(start, text.find(end, start + begin.size()) - start);
}

bool matches(const std::string &text, const std::string &pattern) {
  INFO(pattern);
  return std::regex_search(text, std::regex(pattern));
}

/// What LLVM's tools say of all the code objects of one architecture in a program.
class CodeObjects {
public:
  CodeObjects(const Workspace &workspace, const std::string &program,
              const std::string &architecture) {
    const std::string folder = program + ".images";
    workspace.succeed({"dpcxx", "inspect", program, "--extract=" + folder});
    const auto read = [&](const std::string &tool) {
      const Result result =
          workspace.succeed({"sh", "-c", tool + " " + folder + "/*-" + architecture + ".hsaco"});
      return std::regex_replace(result.out, std::regex(" +"), " ");
    };
    headers = read("llvm-readelf-22 --file-header --dyn-syms --sections");
    notes = read("llvm-readelf-22 --notes");
    text = read("llvm-objdump-22 --no-leading-addr --disassemble-all -j .text -j .rodata");
  }

  std::string code(const std::string &kernel) const {
    return between(text, "<" + symbolOf(kernel) + ">:", "\n\n");
  }
  std::string descriptor(const std::string &kernel) const {
    return between(text, ".amdhsa_kernel " + symbolOf(kernel), ".end_amdhsa_kernel");
  }
  std::string metadata(const std::string &kernel) const {
    const size_t name = notes.find(".name: " + symbolOf(kernel));
    const size_t start = notes.rfind(".args:", name);
    return notes.substr(start, notes.find('\n', notes.find(".wavefront_size", name)) + 1 - start);
  }

  std::string headers, notes, text;

private:
  std::string symbolOf(const std::string &kernel) const {
    return between(headers, " " + kernel + "_", "\n").substr(1, kernel.size() + 17);
  }
};

std::string parameter(int offset, int size) {
  return " - .offset: " + std::to_string(offset) + "\n .size: " + std::to_string(size) +
         "\n .value_kind: by_value\n";
}

void checkLaunchInterface(const CodeObjects &objects, const std::string &wavefront) {
  CHECK_CONTAINS(objects.headers, "ABI Version: 3");
  CHECK_FALSE(matches(objects.headers, "UND \\w"));
  CHECK_CONTAINS(objects.metadata("table"),
                 parameter(0, 512) + parameter(512, 64) + parameter(576, 16));
  CHECK_CONTAINS(objects.metadata("table"), ".kernarg_segment_align: 64");
  CHECK_CONTAINS(objects.metadata("table"), ".max_flat_workgroup_size: 1024");
  CHECK_CONTAINS(objects.metadata("table"), ".wavefront_size: " + wavefront);
  CHECK_CONTAINS(objects.metadata("tiled"), ".reqd_workgroup_size:\n - 32\n - 4\n - 1");
  // 520 bytes of its own, and then the local accessors at a multiple of 128.
  CHECK_CONTAINS(objects.descriptor("tiled"), ".amdhsa_group_segment_fixed_size 640");
  CHECK(matches(objects.headers, " 626 OBJECT .* large_\\w+_spill"));
  CHECK(matches(objects.headers, " 1 OBJECT .* tiled_\\w+_spill"));
  CHECK_CONTAINS(objects.metadata("talk"), "hidden_hostcall_buffer");
  CHECK(occurrences(objects.notes, "hidden_hostcall_buffer") == 1);
  CHECK_LACKS(objects.notes, "hidden_heap");
  CHECK_LACKS(objects.notes, ".uses_dynamic_stack: true");
}

#define ANY "[^]*"

} // namespace

TEST_CASE("optimised code for both sizes of wavefront" * needsRocm()) {
  const Workspace workspace;
  workspace.write("a.cpp", Kernels);
  const Result built =
      workspace.succeed({"dpcxx", "-fsycl", "-fsycl-targets=amdgcn-amd-amdhsa,amd_gpu_gfx1100",
                         "-Xsycl-target-backend", "--offload-arch=gfx90a", "-O2", "-v", "a.cpp"});
  CHECK_CONTAINS(built.err, "amdgcn-gfx1100 shares the parse");
  const CodeObjects cdna(workspace, "a.out", "gfx90a"), rdna(workspace, "a.out", "gfx1100");
  checkLaunchInterface(cdna, "64");
  checkLaunchInterface(rdna, "32");
  CHECK_CONTAINS(rdna.descriptor("table"), ".amdhsa_wavefront_size32 1");

  // The closure is read in place, and its pointers are global.
  CHECK_CONTAINS(cdna.descriptor("table"), ".amdhsa_private_segment_fixed_size 0");
  CHECK_LACKS(cdna.code("table"), "flat_");
  CHECK(matches(cdna.code("tiled"), "ds_write" ANY "lgkmcnt\\(0\\)" ANY "s_barrier" ANY "ds_read"));
  CHECK(matches(rdna.code("tiled"), "ds_store" ANY "s_barrier" ANY "buffer_gl0_inv" ANY "ds_load"));

  CHECK_CONTAINS(cdna.code("relaxed"), "global_atomic_add ");
  CHECK_LACKS(cdna.code("relaxed"), "buffer_");
  CHECK(matches(cdna.code("ordered"), "buffer_wbl2" ANY "global_atomic_add" ANY "buffer_invl2"));
  CHECK(matches(rdna.code("ordered"), "global_atomic_add" ANY "buffer_gl1_inv"));
  CHECK_CONTAINS(cdna.code("floating"), "global_atomic_cmpswap");

  CHECK(matches(cdna.code("whole"), "v_mov_b32_e32 v\\d, 64 "));
  CHECK(matches(rdna.code("whole"), "mov_b32(_e32)? v\\d, 32 "));
  CHECK(matches(cdna.code("part"), "v_mov_b32_e32 v\\d, 16 "));
  CHECK_CONTAINS(cdna.code("sum"), "ds_bpermute_b32");
  CHECK_CONTAINS(cdna.code("sum"), "v_mbcnt_hi");
  CHECK_LACKS(rdna.code("sum"), "v_mbcnt_hi");

  CHECK_CONTAINS(cdna.code("divide"), "v_div_fixup_f32");
  CHECK_CONTAINS(cdna.descriptor("divide"), ".amdhsa_float_denorm_mode_32 3");
  CHECK(matches(cdna.code("timed"), "s_memtime" ANY "global_store" ANY "s_memrealtime"));
  CHECK(occurrences(rdna.code("timed"), "MSG_RTN_GET_REALTIME") == 2);
  CHECK_CONTAINS(cdna.text, "s_trap 2");

  // The runtime picks the code object of the device's processor: these are their ELF flags.
  for (const auto &[device, flags] :
       {std::pair("gfx90a:sramecc+:xnack-", "53f"), {"gfx1100", "41"}}) {
    const Result run = workspace.succeed(
        {"./a.out"}, {{"DPCXX_HIP_LIBRARY", buildPath("tests/mocks/hip/libamdhip64.so.6")},
                      {"ONEAPI_DEVICE_SELECTOR", "hip:*"},
                      {"MOCK_HIP_TARGET", device}});
    CHECK_CONTAINS(run.out, std::string("load 0x") + flags);
    CHECK_CONTAINS(run.out, "launch");
  }
}

TEST_CASE("unoptimised code has the same interface, and debug information" * needsRocm()) {
  const Workspace workspace;
  workspace.write("a.cpp", Kernels);
  workspace.succeed({"dpcxx", "-fsycl", "--offload-arch=gfx942:xnack-:sramecc+", "-O0", "-g",
                     "-fsycl-link", "a.cpp", "-o", "a.o"});
  const CodeObjects objects(workspace, "a.o", "gfx942_sramecc__xnack-");
  checkLaunchInterface(objects, "64");
  CHECK_CONTAINS(objects.notes, "amdgcn-amd-amdhsa--gfx942:sramecc+:xnack-");
  CHECK_CONTAINS(objects.headers, ".debug_line");
}

TEST_CASE("options relax arithmetic, and the tools report on AMD kernels" * needsRocm()) {
  const Workspace workspace;
  workspace.write("a.cpp", R"(
    #include <sycl/sycl.hpp>
    static_assert(__SYCL_TARGET_AMD_GPU_GFX90A__ && std::hardware_destructive_interference_size == 64);
    #if defined(__SYCL_DEVICE_ONLY__) != (defined(__AMDGCN__) && defined(__gfx90a__))
    #error
    #endif
    void add(sycl::queue &q, float *p) {
      using Atomic = sycl::atomic_ref<float, sycl::memory_order::relaxed, sycl::memory_scope::device>;
      q.single_task([=] { Atomic(p[0]) += p[1] / p[2]; });
    })");
  const Arguments flags = {"-fsycl", "-fsycl-targets=amd_gpu_gfx90a", "a.cpp"};
  const std::string assembly =
      workspace
          .succeed(Arguments{"dpcxx", "-fsycl-device-only", "-fsycl-device-obj=asm", "-o", "-",
                             "-munsafe-fp-atomics", "-fno-offload-fp32-prec-div"} +
                   flags)
          .out;
  CHECK_CONTAINS(assembly, "global_atomic_add_f32");
  CHECK_LACKS(assembly, "v_div_fixup_f32");
  CHECK(matches(workspace.succeed(Arguments{"dpcxx", "kernels", "--json"} + flags).out,
                "\"registers\": ?[1-9]"));
}

TEST_CASE("a shared parse gives the code of a parse of its own" * needsRocm()) {
  const Workspace workspace;
  const Arguments deviceOnly = {"dpcxx", "-fsycl", "-fsycl-device-only", "b.cpp", "-v"};
  workspace.write("b.cpp", Kernels);
  CHECK_CONTAINS(
      workspace.succeed(deviceOnly + Arguments{"-fsycl-targets=spir64,amd_gpu_gfx90a"}).err,
      "amdgcn-gfx90a shares the parse");
  workspace.succeed(deviceOnly + Arguments{"-fsycl-targets=amd_gpu_gfx90a", "-o", "own.bc"});
  CHECK((workspace.read("b-sycl-amdgcn-amd-amdhsa-gfx90a.bc") == workspace.read("own.bc")));
}

TEST_CASE("what is missing for AMD GPUs is named") {
  const Workspace workspace;
  workspace.write("a.cpp", "");
  const Arguments plan = {"dpcxx", "-fsycl", "-###", "a.cpp", "--rocm-path=rocm"};
  const auto errorOf = [&](const Arguments &flags) { return workspace.fail(plan + flags).err; };
  CHECK_CONTAINS(errorOf({"--offload-arch=gfx90a"}), "install the package rocm-device-libs");
  CHECK_CONTAINS(errorOf({"-fsycl-targets=amdgcn-amd-amdhsa"}), "name an architecture");
  for (const char *name : {"gfx90b", "gfx803", "gfx1100:xnack+", "gfx90a:xnack", "gfx90a:"})
    CHECK_CONTAINS(errorOf({std::string("--offload-arch=") + name}), "unknown architecture");
  CHECK_CONTAINS(errorOf({"--offload-arch=gfx90a", "-Xs", "-O1"}), "not '-O1'");
  CHECK_CONTAINS(errorOf({"--offload-arch=gfx1100", "-mwavefrontsize64"}), "default size");
  const std::string doctor = workspace.succeed({"dpcxx", "--doctor", "--rocm-path=rocm"}).out;
  CHECK_CONTAINS(doctor, "rocm-device-libs");
  CHECK_CONTAINS(doctor, "never run on a device");

  workspace.write("rocm/amdgcn/bitcode/ocml.bc", "");
  workspace.write("rocm/amdgcn/bitcode/ockl.bc", "");
  workspace.install("bin/amdgpu-arch", "echo gfx1030:xnack; echo gfx942:sramecc+:xnack-");
  const std::string commands =
      workspace
          .succeed(plan + Arguments{"-fsycl-targets=amdgcn-amd-amdhsa", "--offload-arch=native"},
                   {{"PATH", workspace.path("bin") + ":" + std::getenv("PATH")}})
          .err;
  CHECK_CONTAINS(commands, "\"--arch=gfx942\" \"--ocml=rocm/amdgcn/bitcode/ocml.bc\"");
  CHECK_CONTAINS(commands, "ld.lld");
}

// The long form: DPCXX_TEST_FILES=. takes every file, and DPCXX_TEST_GPUS other targets.
TEST_CASE("the device tests link with no unresolved symbol" * needsRocm()) {
  const auto setting = [](const char *name, const std::string &usual) {
    return std::getenv(name) ? std::getenv(name) : usual;
  };
  const std::regex wanted(setting("DPCXX_TEST_FILES", "c_library"));
  const Workspace workspace;
  for (const auto &entry : std::filesystem::directory_iterator(sourcePath("tests/device"))) {
    const std::filesystem::path &source = entry.path();
    if (source.extension() != ".cpp" || !std::regex_search(source.stem().string(), wanted))
      continue;
    for (const char *level : {"-O0", "-O2"}) {
      const Result result = workspace.run(
          {"dpcxx", "-fsycl", "-fsycl-targets=" + setting("DPCXX_TEST_GPUS", "amd_gpu_gfx1201"),
           level, "-fsycl-link", "-I" + sourcePath(""), source, "-o", "images.o"});
      CHECK_MESSAGE((result.status == 0 && result.err.empty()), source, " ", std::string(level),
                    "\n", result.err);
    }
  }
}
