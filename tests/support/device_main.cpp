// Runs device tests on the device that ONEAPI_DEVICE_SELECTOR leaves, or reports a skip.
#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <sycl/sycl.hpp>

int main(int argc, char **argv) {
  constexpr int SkipStatus = 77;
  if (sycl::device::get_devices().empty()) {
    std::puts("skipped: no device");
    return SkipStatus;
  }
  return doctest::Context(argc, argv).run();
}
