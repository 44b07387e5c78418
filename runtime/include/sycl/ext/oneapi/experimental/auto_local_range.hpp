// sycl_ext_oneapi_auto_local_range: an nd-range whose work-groups the runtime chooses.
#pragma once

#include <sycl/detail/kernel_launch.hpp>

#define SYCL_EXT_ONEAPI_AUTO_LOCAL_RANGE 1

namespace sycl::ext::oneapi::experimental {

template <int Dimensions> range<Dimensions> auto_range() {
  range<Dimensions> sizes;
  for (int dimension = 0; dimension < Dimensions; ++dimension)
    sizes[dimension] = sycl::detail::automatic_size;
  return sizes;
}

} // namespace sycl::ext::oneapi::experimental
