// Kernels from OpenCL C and SPIR-V. Needs an OpenCL device that compiles both.
#include <doctest/doctest.h>
#include <sycl/sycl.hpp>

#include "tests/support/error_of.hpp"

#include <cstring>
#include <string>
#include <vector>

namespace syclex = sycl::ext::oneapi::experimental;
using dpcxx::test::errorOf;
using sycl::errc;
using syclex::source_language;

namespace {

sycl::queue openClQueue() {
  return sycl::queue([](const sycl::device &each) {
    return each.get_backend() == sycl::backend::opencl ? 1 : -1;
  });
}

int resultOf(sycl::queue &queue, const sycl::kernel &kernel) {
  sycl::buffer<int> result(1);
  queue.submit([&](sycl::handler &handler) {
    handler.set_args(sycl::accessor(result, handler));
    handler.single_task(kernel);
  });
  return sycl::host_accessor(result)[0];
}

/// `kernel void put(global int *out) { *out = 42; }`, with one instruction on each line.
std::vector<std::byte> spirVModule() {
  // clang-format off
  const uint32_t words[] = {
      0x07230203, 0x10000, 0, 9, 0,
      2 << 16 | 17, 4,                // Capability Addresses
      2 << 16 | 17, 6,                // Capability Kernel
      3 << 16 | 14, 2, 2,             // MemoryModel Physical64 OpenCL
      4 << 16 | 15, 6, 1, 0x747570,   // EntryPoint Kernel %1 "put"
      2 << 16 | 19, 2,                // %2 = TypeVoid
      4 << 16 | 21, 3, 32, 0,         // %3 = TypeInt 32
      4 << 16 | 32, 4, 5, 3,          // %4 = TypePointer CrossWorkgroup %3
      4 << 16 | 33, 5, 2, 4,          // %5 = TypeFunction %2 %4
      4 << 16 | 43, 3, 6, 42,         // %6 = Constant %3 42
      5 << 16 | 54, 2, 1, 0, 5,       // %1 = Function %2 %5
      3 << 16 | 55, 4, 7,             // %7 = FunctionParameter %4
      2 << 16 | 248, 8,               // %8 = Label
      3 << 16 | 62, 7, 6,             // Store %7 %6
      1 << 16 | 253,                  // Return
      1 << 16 | 56};                  // FunctionEnd
  // clang-format on
  std::vector<std::byte> bytes(sizeof words);
  std::memcpy(bytes.data(), words, sizeof words);
  return bytes;
}

} // namespace

TEST_CASE("OpenCL C is built with its options, and its kernels are found by name") {
  sycl::queue queue = openClQueue();
  const auto source =
      syclex::create_kernel_bundle_from_source(queue.get_context(), source_language::opencl, R"(
        #warning mind the gap
        kernel void put(global int *out) { *out = TENS * 10 + UNITS; })");
  syclex::build_options options("-DTENS=3");
  options.add("-DUNITS=4");
  std::string log;
  const auto built = syclex::build(source, syclex::properties(options, syclex::save_log(&log)));
  CHECK(log.find("mind the gap") != std::string::npos);
  CHECK((built.ext_oneapi_has_kernel("put") && built.get_kernel_ids().empty()));
  CHECK(built.ext_oneapi_get_raw_kernel_name("put") == "put");
  CHECK(errorOf([&] { built.ext_oneapi_get_kernel("pu"); }) == errc::invalid);
  const sycl::kernel put = built.ext_oneapi_get_kernel("put");
  CHECK(put.get_kernel_bundle() == built);
  CHECK(resultOf(queue, put) == 34);

  const auto object =
      syclex::compile(source, {queue.get_device()},
                      syclex::properties(syclex::build_options("-DTENS=5 -DUNITS=6")));
  CHECK(resultOf(queue, sycl::link(object).ext_oneapi_get_kernel("put")) == 56);

  CHECK_THROWS_WITH(syclex::build(source), doctest::Contains("TENS"));
  CHECK(errorOf([&] { syclex::build(source); }) == errc::build);
  CHECK(errorOf([&] {
          syclex::build(source, syclex::properties(syclex::build_options("--no-such-option")));
        }) == errc::invalid);
}

TEST_CASE("a SPIR-V module is built, and one that is damaged or given as text is refused") {
  sycl::queue queue = openClQueue();
  const auto build = [&](const auto &code) {
    return syclex::build(syclex::create_kernel_bundle_from_source(queue.get_context(),
                                                                  source_language::spirv, code));
  };
  CHECK(resultOf(queue, build(spirVModule()).ext_oneapi_get_kernel("put")) == 42);
  CHECK(errorOf([&] { build(std::vector<std::byte>(64)); }) == errc::build);
  CHECK(errorOf([&] { build(std::string("put")); }) == errc::invalid);
}

TEST_CASE("a device says which languages it compiles") {
  for (const sycl::device &device : sycl::device::get_devices()) {
    const bool isOpenCl = device.get_backend() == sycl::backend::opencl;
    CHECK(device.ext_oneapi_can_compile(source_language::opencl) == isOpenCl);
    CHECK(device.ext_oneapi_can_compile(source_language::spirv) == isOpenCl);
    CHECK(!device.ext_oneapi_can_compile(source_language::sycl));
    CHECK(device.ext_oneapi_supports_cl_c_version(syclex::opencl_c_1_2) == isOpenCl);
    CHECK(!device.ext_oneapi_supports_cl_c_version({1, 9, 0}));
    CHECK(device.ext_oneapi_supports_cl_c_feature("__opencl_c_int64") == isOpenCl);
    CHECK(device.ext_oneapi_cl_profile() == (isOpenCl ? "FULL_PROFILE" : ""));
    syclex::cl_version version = {};
    CHECK(device.ext_oneapi_supports_cl_extension("cl_khr_byte_addressable_store", &version) ==
          isOpenCl);
    CHECK(unsigned(version.major) == unsigned(isOpenCl));
    if (!isOpenCl)
      CHECK(errorOf([&] {
              syclex::create_kernel_bundle_from_source(sycl::context(device),
                                                       source_language::opencl, "");
            }) == errc::invalid);
  }
}
