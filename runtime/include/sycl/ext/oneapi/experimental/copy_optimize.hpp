// sycl_ext_oneapi_copy_optimize: faster copies of ordinary host memory that is copied often.
#pragma once

#include <sycl/detail/forward.hpp>

#include <cstddef>

#define SYCL_EXT_ONEAPI_COPY_OPTIMIZE 1

namespace sycl::ext::oneapi::experimental {

DPCXX_API void prepare_for_device_copy(const void *, std::size_t size, const context &);
DPCXX_API void prepare_for_device_copy(const void *, std::size_t size, const queue &);
DPCXX_API void release_from_device_copy(const void *, const context &);
DPCXX_API void release_from_device_copy(const void *, const queue &);

} // namespace sycl::ext::oneapi::experimental
