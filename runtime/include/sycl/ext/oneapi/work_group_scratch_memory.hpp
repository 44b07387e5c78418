// sycl_ext_oneapi_work_group_scratch_memory: local memory that `work_group_scratch_size` reserves.
#pragma once

#include <sycl/detail/on_device.hpp>
#include <sycl/ext/oneapi/kernel_properties/properties.hpp>

#define SYCL_EXT_ONEAPI_WORK_GROUP_SCRATCH_MEMORY 1

namespace sycl::ext::oneapi::experimental {

DPCXX_INLINE void *get_work_group_scratch_memory() {
  return DPCXX_DEVICE_OR_HOST(__dpcxx_local_memory(), nullptr);
}

} // namespace sycl::ext::oneapi::experimental
