// The built-ins of the oneAPI extensions.
#include "runtime/devicelib/amdgpu/settings.hpp"
#include "runtime/devicelib/gpu/ordering.hpp"

#include <sycl/detail/dot_bytes.hpp>

/// Serves every cooperative launch of the image: see runtime/abi/hip_kernel.hpp.
static uint32_t barrierWord;

extern "C" {

[[gnu::always_inline]] unsigned __dpcxx_architecture() noexcept {
  return __dpcxx_amdgpu_architecture;
}

void __dpcxx_meet_work_groups(uint32_t count, bool isFirstGroup) noexcept {
  dpcxx::gpu::meetAt(&barrierWord, count, isFirstGroup);
}

[[gnu::always_inline]] uint32_t __dpcxx_dot_bytes(uint32_t a, bool isASigned, uint32_t b,
                                                  bool isBSigned, uint32_t c) noexcept {
  return sycl::detail::portable::dot_bytes(a, isASigned, b, isBSigned, c);
}
}
