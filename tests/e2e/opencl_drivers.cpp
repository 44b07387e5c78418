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

/// Holds the programs `spir64` and `native_cpu`, each built for that target alone.
static const Workspace &workspace() {
  static const Workspace built;
  if (!built.exists("vendors/mock.icd")) {
    built.write("scale.cpp", Source);
    for (const std::string target : {"spir64", "native_cpu"})
      built.succeed({"dpcxx", "-fsycl", "-fsycl-targets=" + target, "scale.cpp", "-o", target});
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
    CHECK_CONTAINS(output, "driver: 12.34 (OpenCL 2.1 mock), which takes SPIR-V_1.2");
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

TEST_CASE("drivers are found in the tools' folder, unless OCL_ICD_VENDORS names others") {
  const std::string icd = workspace().read("vendors/mock.icd");
  workspace().write("home/.local/share/dpcxx/tools/etc/OpenCL/vendors/mock.icd", icd);
  const Environment unset = {
      {"OCL_ICD_VENDORS", ""}, {"DPCXX_TOOLS_DIR", ""}, {"XDG_DATA_HOME", ""}};
  const Environment places = {{"HOME", "home"},
                              {"XDG_DATA_HOME", "home/.local/share"},
                              {"DPCXX_TOOLS_DIR", "home/.local/share/dpcxx/tools"},
                              {"OCL_ICD_VENDORS", "vendors/mock.icd"}};
  for (const auto &[variable, place] : places) {
    Environment environment = unset;
    environment[variable] = workspace().path(place);
    CHECK_CONTAINS(listDevices(environment), "Mock GPU");
  }
  workspace().write("broken/gone.icd", workspace().path("libgone.so"));
  const std::string output =
      run("./spir64", {{"OCL_ICD_VENDORS", workspace().path("broken")},
                       {"DPCXX_TOOLS_DIR", workspace().path(places.at("DPCXX_TOOLS_DIR"))}});
  CHECK_LACKS(output, "Mock GPU");
  CHECK_CONTAINS(output, "libgone.so");
  CHECK_CONTAINS(listDevices({{"OCL_ICD_VENDORS", workspace().path("broken")},
                              {"OCL_ICD_FILENAMES", buildPath("tests/mocks/libmock-opencl.so")}}),
                 "Mock GPU");
}

TEST_CASE("built programs are kept on disk, for one driver version") {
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

  for (const auto &entry :
       std::filesystem::directory_iterator(workspace().path("programs-cache/programs")))
    std::filesystem::resize_file(entry, entry.file_size() - 4);
  CHECK_CONTAINS(runWith({}), "from SPIR-V");
  CHECK_CONTAINS(runWith({}), "from a binary");
  CHECK_CONTAINS(runWith({{"DPCXX_CACHE_DIR", workspace().path("scale.cpp/below-a-file")}}),
                 "4 bytes: ran");
}
