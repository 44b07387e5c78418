// Finding OpenCL drivers, and drivers that lack things or fail: tests/mocks/opencl plays those.
#include "tests/support/workspace.hpp"

using namespace dpcxx::test;

static const char *const Source = R"(
#include <sycl/sycl.hpp>
template <typename T> class Scale;
template <typename T> void scale(sycl::queue &queue) {
  T *data = sycl::malloc_device<T>(1000, queue);
  try {
    queue.parallel_for<Scale<T>>(1000, [=](sycl::id<1> i) { data[i] *= T(1.5); }).wait();
    std::printf("%zu bytes: ran\n", sizeof(T));
  } catch (const sycl::exception &error) {
    const char *code = error.code() == sycl::errc::build                  ? "build"
                       : error.code() == sycl::errc::kernel_not_supported ? "kernel_not_supported" : "other";
    std::printf("%zu bytes: %s: %s\n", sizeof(T), code, error.what());
  }
}
int main() try {
  sycl::queue queue(sycl::device::get_devices().at(0));
  scale<float>(queue);
  scale<double>(queue);
} catch (const std::exception &) {
  try { sycl::queue queue; } catch (const sycl::exception &error) { std::puts(error.what()); }
})";

static const char *const OptionalFeatures = R"(
#include <sycl/sycl.hpp>
int main() {
  using namespace sycl::info;
  std::printf("chose %s\n", sycl::device([](auto &each) { return sycl::default_selector_v(each); })
                                .is_gpu() ? "the GPU" : "the CPU");
  const sycl::device gpu = sycl::device::get_devices(device_type::gpu).at(0);
  std::printf("%zu of single_fp_config, orders %zu and %zu, scopes %zu and %zu\n",
              gpu.get_info<device::single_fp_config>().size(),
              gpu.get_info<device::atomic_memory_order_capabilities>().size(),
              gpu.get_info<device::atomic_fence_order_capabilities>().size(),
              gpu.get_info<device::atomic_memory_scope_capabilities>().size(),
              gpu.get_info<device::atomic_fence_scope_capabilities>().size());
  sycl::queue queue(gpu);
  float *data = sycl::malloc_device<float>(8, queue);
  const auto attempt = [&](const char *name, auto kernel) {
    try {
      queue.parallel_for(sycl::nd_range<1>(8, 8), kernel).wait();
      std::printf("%s: ran\n", name);
    } catch (const sycl::exception &error) {
      std::printf("%s: %s\n", name, error.code() == sycl::errc::kernel_not_supported ? error.what() : "failed");
    }
  };
  using Item = sycl::nd_item<1>;
  attempt("plain", [=](Item item) { data[int(item.get_global_id(0)) + 1] = 1; });
  attempt("lane", [=](Item item) { data[item.get_sub_group().get_local_linear_id()] = 1; });
  attempt("sum", [=](Item) { sycl::atomic_ref<float, sycl::memory_order::relaxed, sycl::memory_scope::work_group>(*data) += 1; });
})";

/// Holds the programs `spir64` and `native_cpu`, each built for that target alone, and `optional`.
static const Workspace &workspace() {
  static const Workspace built;
  if (!built.exists("vendors/mock.icd")) {
    built.write("scale.cpp", Source);
    for (const std::string target : {"spir64", "native_cpu"})
      built.succeed({"dpcxx", "-fsycl", "-fsycl-targets=" + target, "scale.cpp", "-o", target});
    built.write("optional.cpp", OptionalFeatures);
    built.succeed({"dpcxx", "-fsycl", "-fsycl-device-code-split=per_kernel", "--offload-compress",
                   "optional.cpp", "-o", "optional"});
    built.write("vendors/mock.icd", buildPath("tests/mocks/libmock-opencl.so") + "\n");
  }
  return built;
}

static std::string run(const std::string &program, Environment environment = {}) {
  environment.insert({{"OCL_ICD_VENDORS", workspace().path("vendors")},
                      {"ONEAPI_DEVICE_SELECTOR", "opencl:*"},
                      {"DPCXX_CACHE", "off"}});
  const Result result = workspace().succeed({program}, environment);
  return result.out + result.err;
}

static std::string listDevices(const Environment &environment) {
  return run(buildPath("bin/dpcxx-ls"), environment);
}

TEST_CASE("a device without fp64 runs the float kernel, and refuses only the double one") {
  const std::string output = run("./spir64");
  CHECK_CONTAINS(output, "mock: launch of 1024 in groups of 128\n4 bytes: ran");
  CHECK_CONTAINS(output, "8 bytes: kernel_not_supported");
  CHECK_CONTAINS(output, "Scale<double>");
  CHECK_CONTAINS(output, "fp64");
  CHECK(occurrences(output, "mock: program") == 1);
}

TEST_CASE("a device without shared allocations runs kernels") {
  CHECK_CONTAINS(run("./spir64", {{"MOCK_OPENCL", "no-shared"}}), "4 bytes: ran");
}

TEST_CASE("a kernel's own local variables count towards the device's limit") {
  CHECK_CONTAINS(run("./spir64", {{"MOCK_OPENCL", "static-local"}}),
                 "needs 40000 bytes of local memory, and the device has 32768");
}

TEST_CASE("a failed build or load shows both versions, and the driver's log") {
  for (const std::string fault : {"refuse-load", "refuse-build"}) {
    const std::string output = run("./spir64", {{"MOCK_OPENCL", fault}});
    CHECK_CONTAINS(output,
                   "4 bytes: build: 'Mock GPU' could not " + fault.substr(fault.find('-') + 1));
    CHECK_CONTAINS(output, "image: SPIR-V 1.4, with the kernel 'Scale<float>'");
    CHECK_CONTAINS(output, "driver: 12.34 (OpenCL 3.0 mock), which takes SPIR-V_1.5");
    CHECK(contains(output, "the mock compiler ran out of registers") == (fault == "refuse-build"));
  }
}

TEST_CASE(
    "a program without SPIR-V says what it holds, what the device needs and which flag to add") {
  const std::string output = run("./native_cpu");
  CHECK_CONTAINS(output, "native_cpu");
  CHECK_CONTAINS(output, "Mock GPU");
  CHECK_CONTAINS(output, "-fsycl-targets=");
  CHECK_CONTAINS(output, "spir64");
}

TEST_CASE("an unusable device is shown with the reason") {
  CHECK_CONTAINS(listDevices({{"MOCK_OPENCL", "no-spirv"}}), "does not take SPIR-V");
  CHECK_CONTAINS(listDevices({{"MOCK_OPENCL", "old"}}), "older than OpenCL 2.1");
  CHECK_CONTAINS(listDevices({{"MOCK_OPENCL", "no-usm"}}), "lacks unified shared memory");
  CHECK_CONTAINS(run("./spir64", {{"MOCK_OPENCL", "no-spirv"}}), "does not take SPIR-V");
}

static std::string runOptional(const std::string &fault) {
  return run("./optional",
             {{"MOCK_OPENCL", fault}, {"ONEAPI_DEVICE_SELECTOR", "opencl:*;native_cpu:*"}});
}

TEST_CASE("a GPU with every optional feature is chosen, and runs every kernel") {
  for (const char *fault : {"", "no-hints"}) {
    const std::string output = runOptional(fault);
    CHECK_CONTAINS(output, "chose the GPU\n6 of single_fp_config, orders 5 and 5, scopes 5 and 5");
    CHECK(occurrences(output, ": ran") == 3);
  }
}

TEST_CASE("a GPU that lacks what an image needs says so, and ranks below the CPU target") {
  const std::string minimal = runOptional("minimal");
  CHECK_CONTAINS(minimal, "chose the CPU\n2 of single_fp_config, orders 1 and 4, scopes 3 and 3");
  CHECK_CONTAINS(minimal, "plain: ran");
  CHECK_CONTAINS(minimal, "sub-groups (cl_khr_subgroups)");
  CHECK_CONTAINS(minimal, "(cl_ext_float_atomics)");
  CHECK(occurrences(minimal, "mock: program") == 1);

  const std::string old = runOptional("old-spirv");
  CHECK_CONTAINS(old, "chose the CPU");
  CHECK(occurrences(old, "SPIR-V 1.4 (the driver takes SPIR-V_1.1 SPIR-V_1.2") == 3);
}

TEST_CASE("drivers are those that the system's loader finds") {
  for (const std::string &place :
       {workspace().path("vendors/mock.icd"), buildPath("tests/mocks/libmock-opencl.so")})
    CHECK_CONTAINS(listDevices({{"OCL_ICD_VENDORS", place}}), "Mock GPU");
  workspace().write("tools/etc/OpenCL/vendors/mock.icd", workspace().read("vendors/mock.icd"));
  CHECK_LACKS(
      listDevices({{"OCL_ICD_VENDORS", ""}, {"DPCXX_TOOLS_DIR", workspace().path("tools")}}),
      "Mock GPU");

  workspace().write("broken/gone.icd", workspace().path("libgone.so"));
  CHECK_CONTAINS(run("./spir64", {{"OCL_ICD_VENDORS", workspace().path("broken")}}),
                 "found no driver in " + workspace().path("broken"));
  workspace().write("broken/libOpenCL.so.1", "no library");
  CHECK_CONTAINS(run("./spir64", {{"LD_LIBRARY_PATH", workspace().path("broken")}}),
                 "no OpenCL loader");
}

TEST_CASE("built programs are kept on disk, for one driver version and its settings") {
  const Environment cached = {{"DPCXX_CACHE", "all"},
                              {"DPCXX_CACHE_DIR", workspace().path("programs-cache")}};
  const auto runWith = [&](Environment changes) {
    changes.insert(cached.begin(), cached.end());
    return run("./spir64", changes);
  };
  CHECK_CONTAINS(runWith({}), "from SPIR-V");
  CHECK_CONTAINS(runWith({}), "from a binary\nmock: launch");
  CHECK_CONTAINS(runWith({{"DPCXX_CACHE", "off"}}), "from SPIR-V");
  CHECK_CONTAINS(runWith({{"MOCK_OPENCL_VERSION", "12.35"}}), "from SPIR-V");
  CHECK_CONTAINS(runWith({{"CL_CONFIG_USE_FAST_RELAXED_MATH", "1"}}), "from SPIR-V");

  for (const auto &entry :
       std::filesystem::directory_iterator(workspace().path("programs-cache/programs")))
    std::filesystem::resize_file(entry, entry.file_size() - 4);
  CHECK_CONTAINS(runWith({}), "from SPIR-V");
  CHECK_CONTAINS(runWith({}), "from a binary");
  CHECK_CONTAINS(runWith({{"DPCXX_CACHE_DIR", workspace().path("scale.cpp/below-a-file")}}),
                 "4 bytes: ran");
}
