// The value of ONEAPI_DEVICE_SELECTOR.
#include "runtime/src/platform/device_filter.hpp"
#include "tests/fuzz/target.hpp"

#include <sycl/exception.hpp>

namespace dpcxx::test {

using runtime::DeviceFilter;
using sycl::info::device_type;

static void checkDevices(const DeviceFilter &filter, const DeviceFilter &withoutGpus) {
  for (const char *backend : {"cuda", "opencl", "native_cpu"})
    for (const device_type type : {device_type::cpu, device_type::gpu, device_type::accelerator})
      for (const unsigned index : {0, 1}) {
        const auto isOfType = [&](device_type asked) { return asked == type; };
        const bool isAllowed = filter.allows(backend, index, isOfType);
        require(!isAllowed || filter.mayAllow(backend));
        require(withoutGpus.allows(backend, index, isOfType) ==
                (isAllowed && type != device_type::gpu));
      }
}

void fuzz(std::string_view input) {
  try {
    const DeviceFilter filter(input);
    checkDevices(filter, DeviceFilter(std::string(input) + ";!*:gpu"));
  } catch (const sycl::exception &error) {
    require(error.code() == sycl::errc::invalid);
    require(std::string_view(error.what()).starts_with("ONEAPI_DEVICE_SELECTOR: "));
  }
}

} // namespace dpcxx::test
