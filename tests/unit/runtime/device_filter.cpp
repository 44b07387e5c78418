#include "runtime/src/platform/device_filter.hpp"

#include "tests/support/workspace.hpp"

#include <sycl/exception.hpp>

#include <string>

using dpcxx::runtime::DeviceFilter;
using sycl::info::device_type;

namespace {

struct FakeDevice {
  const char *backend;
  unsigned index;
  device_type type;
};

constexpr FakeDevice Machine[] = {
    {"cuda", 0, device_type::gpu},           {"cuda", 1, device_type::gpu},
    {"opencl", 0, device_type::cpu},         {"opencl", 1, device_type::gpu},
    {"opencl", 2, device_type::accelerator}, {"native_cpu", 0, device_type::cpu}};

std::string selected(const std::string &text) {
  DeviceFilter filter(text);
  std::string names;
  for (const FakeDevice &device : Machine)
    if (filter.allows(device.backend, device.index,
                      [&](device_type type) { return type == device.type; })) {
      CHECK(filter.mayAllow(device.backend));
      names += (names.empty() ? "" : " ") + (device.backend + std::to_string(device.index));
    }
  return names;
}

} // namespace

TEST_CASE("terms select by back end, type and index") {
  CHECK(selected("") == "cuda0 cuda1 opencl0 opencl1 opencl2 native_cpu0");
  CHECK(selected("*:*") == selected(""));
  CHECK(selected("*:gpu") == "cuda0 cuda1 opencl1");
  CHECK(selected("opencl:cpu,fpga") == "opencl0 opencl2");
  CHECK(selected("*:1") == "cuda1 opencl1");
  CHECK(selected(" CUDA:1 ; Native_CPU:CPU;") == "cuda1 native_cpu0");
  CHECK(selected("level_zero:*;hip:0").empty());
}

TEST_CASE("exclusions win, and alone subtract from all devices") {
  CHECK(selected("opencl:*;!opencl:1") == "opencl0 opencl2");
  CHECK(selected("!*:gpu;!opencl:fpga") == "opencl0 native_cpu0");
  CHECK(selected("cuda:0;!cuda:*").empty());
}

TEST_CASE("terms about sub-devices match no root device") {
  CHECK(selected("cuda:0.1,*.*,0.*.*").empty());
  CHECK(selected("cuda:*;!cuda:0.0") == "cuda0 cuda1");
}

TEST_CASE("a back end that cannot have a selected device need not be loaded") {
  CHECK_FALSE(DeviceFilter("native_cpu:*").mayAllow("opencl"));
  CHECK_FALSE(DeviceFilter("!opencl:*").mayAllow("opencl"));
  CHECK(DeviceFilter("!opencl:gpu").mayAllow("opencl"));
  CHECK(DeviceFilter("!opencl:0").mayAllow("opencl"));
}

TEST_CASE("a malformed term is named in the error") {
  for (std::string term :
       {"opencl", "opencl:", ":gpu", "!", "opencl:gpu:0", "vulkan:*", "cuda:tpu", "cuda:-1",
        "cuda:0,", "cuda:99999999999", "cuda:0.gpu", "cuda:0.0.0.0"}) {
    CAPTURE(term);
    try {
      DeviceFilter filter("*:cpu;" + term);
      FAIL_CHECK("accepted");
    } catch (const sycl::exception &error) {
      CHECK(error.code() == sycl::errc::invalid);
      CHECK_CONTAINS(error.what(), "'" + term + "'");
    }
  }
}
