// The built-ins of the oneAPI extensions.
#include "runtime/devicelib/gpu/ordering.hpp"
#include "runtime/devicelib/nvptx/settings.hpp"

#include <sycl/detail/architectures.hpp>
#include <sycl/detail/builtins.hpp>
#include <sycl/detail/dot_bytes.hpp>

uint32_t workspaceHigh() noexcept __asm__("llvm.nvvm.read.ptx.sreg.envreg1");
uint32_t workspaceLow() noexcept __asm__("llvm.nvvm.read.ptx.sreg.envreg2");

/// The driver gives a cooperative launch two words, of which the second is for a barrier. It passes
/// their address in two registers, which are 0 in any other launch.
static uint32_t *barrierWord() {
  const uint64_t address = uint64_t{workspaceHigh()} << 32 | workspaceLow();
  if (address == 0)
    __builtin_trap();
  return reinterpret_cast<uint32_t *>(address) + 1;
}

extern "C" {

[[gnu::always_inline]] unsigned __dpcxx_architecture() noexcept {
  return unsigned(sycl::detail::nvidia_architecture(dpcxx::nvptx::setting("__CUDA_ARCH")));
}

void __dpcxx_meet_work_groups(uint32_t count, bool isFirstGroup) noexcept {
  dpcxx::gpu::meetAt(barrierWord(), count, isFirstGroup);
}

[[gnu::always_inline]] uint32_t __dpcxx_dot_bytes(uint32_t a, bool isASigned, uint32_t b,
                                                  bool isBSigned, uint32_t c) noexcept {
  if (dpcxx::nvptx::setting("__CUDA_ARCH") < 610)
    return sycl::detail::portable::dot_bytes(a, isASigned, b, isBSigned, c);
#define DOT(types) asm("dp4a." types " %0, %1, %2, %0;" : "+r"(c) : "r"(a), "r"(b))
  if (isASigned && isBSigned)
    DOT("s32.s32");
  else if (isASigned)
    DOT("s32.u32");
  else if (isBSigned)
    DOT("u32.s32");
  else
    DOT("u32.u32");
#undef DOT
  return c;
}
}
