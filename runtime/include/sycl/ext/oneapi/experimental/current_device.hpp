// sycl_ext_oneapi_current_device: a device for each host thread, at first the default one.
#pragma once

#include <sycl/device.hpp>

#define SYCL_EXT_ONEAPI_CURRENT_DEVICE 1

namespace sycl::ext::oneapi::experimental::this_thread {

DPCXX_API sycl::device get_current_device();
DPCXX_API void set_current_device(const sycl::device &);

} // namespace sycl::ext::oneapi::experimental::this_thread
