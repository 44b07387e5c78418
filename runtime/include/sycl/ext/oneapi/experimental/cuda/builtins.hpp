#pragma once

#include <sycl/detail/on_device.hpp>

#define SYCL_EXT_ONEAPI_CUDA_TEX_CACHE_READ 1

namespace sycl::ext::oneapi::experimental::cuda {

/// Reads global memory that the kernel never writes, through a read-only cache if there is one.
template <typename T> T ldg(const T *address) {
#ifdef __SYCL_DEVICE_ONLY__
  if constexpr (__is_trivially_copyable(T) && sizeof(T) == alignof(T) && sizeof(T) <= 16)
    if (__dpcxx_target_has_read_only_cache()) {
      alignas(T) unsigned char bytes[sizeof(T)];
      __dpcxx_load_read_only(bytes, address, sizeof(T));
      return __builtin_bit_cast(T, bytes);
    }
#endif
  return *address;
}

} // namespace sycl::ext::oneapi::experimental::cuda
