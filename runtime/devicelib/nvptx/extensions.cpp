// The built-ins of the oneAPI extensions.
#include "runtime/devicelib/nvptx/settings.hpp"

#include <sycl/detail/architectures.hpp>
#include <sycl/detail/builtins.hpp>
#include <sycl/detail/dot_bytes.hpp>

using namespace dpcxx::builtin;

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

// The arrivals add up to 2^31 exactly. So the last one flips the top bit, and leaves the other bits
// at 0 for the next barrier.
void __dpcxx_meet_work_groups(uint32_t count, bool isFirstGroup) noexcept {
  constexpr uint32_t Phase = 1U << 31;
  uint32_t *const word = barrierWord();
  const auto access = [word](AtomicOp op, uint32_t operand) {
    return __dpcxx_atomic_u32(word, op, operand, Order::Relaxed, Scope::Device);
  };
  __dpcxx_fence(Order::AcquireRelease, Scope::Device);
  const uint32_t before = access(AtomicOp::Add, isFirstGroup ? Phase - (count - 1) : 1);
  while (((access(AtomicOp::Load, 0) ^ before) & Phase) == 0) {
  }
  __dpcxx_fence(Order::AcquireRelease, Scope::Device);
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
