// sycl_ext_oneapi_composite_device. No device is a composite or a component of one.
#pragma once

#include <sycl/exception.hpp>
#include <sycl/platform.hpp>

#define SYCL_EXT_ONEAPI_COMPOSITE_DEVICE 1

namespace sycl::ext::oneapi::experimental {

template <typename Device = sycl::device> std::vector<Device> get_composite_devices() { return {}; }

namespace info::device {
DPCXX_DESCRIPTOR(component_devices, std::vector<sycl::device>, const sycl::device &);
DPCXX_DESCRIPTOR(composite_device, sycl::device, const sycl::device &);
} // namespace info::device

} // namespace sycl::ext::oneapi::experimental
