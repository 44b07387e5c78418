#pragma once

#define SYCL_EXT_ONEAPI_CUDA_TEX_CACHE_READ 1

namespace sycl::ext::oneapi::experimental::cuda {

/// Reads global memory that the kernel never writes: on NVIDIA GPUs, through the read-only cache.
template <typename T> T ldg(const T *address) {
#if defined(__SYCL_DEVICE_ONLY__) && defined(__NVPTX__)
  // Each of these reads a type of that size and alignment.
  using four_words = unsigned __attribute__((ext_vector_type(4)));
  const void *raw = address;
  if constexpr (sizeof(T) == 16 && alignof(T) == 16)
    return __builtin_bit_cast(T, __nvvm_ldg_ui4(static_cast<const four_words *>(raw)));
  else if constexpr (sizeof(T) == 8 && alignof(T) == 8)
    return __builtin_bit_cast(T, __nvvm_ldg_ull(static_cast<const unsigned long long *>(raw)));
  else if constexpr (sizeof(T) == 4 && alignof(T) == 4)
    return __builtin_bit_cast(T, __nvvm_ldg_ui(static_cast<const unsigned *>(raw)));
  else if constexpr (sizeof(T) == 2 && alignof(T) == 2)
    return __builtin_bit_cast(T, __nvvm_ldg_us(static_cast<const unsigned short *>(raw)));
  else if constexpr (sizeof(T) == 1)
    return __builtin_bit_cast(T, __nvvm_ldg_uc(static_cast<const unsigned char *>(raw)));
  else
#endif
    return *address;
}

} // namespace sycl::ext::oneapi::experimental::cuda
