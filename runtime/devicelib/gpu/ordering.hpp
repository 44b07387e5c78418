// What GPUs build from fences and relaxed accesses.
#pragma once

#include <sycl/detail/builtins.hpp>

namespace dpcxx::gpu {

using namespace builtin;

/// Gives a relaxed access its order.
template <void fence(Order, Scope), typename Access>
[[gnu::always_inline]] auto ordered(AtomicOp op, Order order, Scope scope, Access access) {
  if (order == Order::SequentiallyConsistent || (order != Order::Acquire && op != AtomicOp::Load))
    fence(order, scope);
  const auto result = access();
  if (order != Order::Relaxed && order != Order::Release && op != AtomicOp::Store)
    fence(Order::Acquire, scope);
  return result;
}

/// A barrier of `count` work-groups, at a word whose low 31 bits start at 0.
/// The arrivals add up to 2^31 exactly. So the last one flips the top bit, and leaves the other
/// bits at 0 for the next barrier.
inline void meetAt(uint32_t *word, uint32_t count, bool isFirstGroup) {
  constexpr uint32_t Phase = 1U << 31;
  const auto access = [word](AtomicOp op, uint32_t operand) {
    return __dpcxx_atomic_u32(word, op, operand, Order::Relaxed, Scope::Device);
  };
  __dpcxx_fence(Order::AcquireRelease, Scope::Device);
  const uint32_t before = access(AtomicOp::Add, isFirstGroup ? Phase - (count - 1) : 1);
  while (((access(AtomicOp::Load, 0) ^ before) & Phase) == 0) {
  }
  __dpcxx_fence(Order::AcquireRelease, Scope::Device);
}

} // namespace dpcxx::gpu
