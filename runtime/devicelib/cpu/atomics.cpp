#include "runtime/devicelib/common/atomic_entry_points.hpp"

using namespace dpcxx::builtin;

namespace {

/// Calls `action` with the weakest of two orders that serves. The order of an atomic instruction
/// is part of the instruction, and the orders in between cost the same on a CPU.
template <typename Action> auto withOrder(Order order, Action action) {
  return order == Order::Relaxed ? action.template operator()<__ATOMIC_RELAXED>()
                                 : action.template operator()<__ATOMIC_SEQ_CST>();
}

template <typename T> T integerAtomic(T *object, AtomicOp op, T operand, Order order, Scope) {
  using Signed = __make_signed(T);
  return withOrder(order, [=]<int Model>() -> T {
    switch (op) {
    case AtomicOp::Load:
      return __atomic_load_n(object, Model);
    case AtomicOp::Store:
      __atomic_store_n(object, operand, Model);
      return operand;
    case AtomicOp::Exchange:
      return __atomic_exchange_n(object, operand, Model);
    case AtomicOp::Add:
      return __atomic_fetch_add(object, operand, Model);
    case AtomicOp::And:
      return __atomic_fetch_and(object, operand, Model);
    case AtomicOp::Or:
      return __atomic_fetch_or(object, operand, Model);
    case AtomicOp::Xor:
      return __atomic_fetch_xor(object, operand, Model);
    case AtomicOp::Min:
      return __atomic_fetch_min(reinterpret_cast<Signed *>(object), Signed(operand), Model);
    case AtomicOp::Max:
      return __atomic_fetch_max(reinterpret_cast<Signed *>(object), Signed(operand), Model);
    case AtomicOp::UnsignedMin:
      return __atomic_fetch_min(object, operand, Model);
    case AtomicOp::UnsignedMax:
      return __atomic_fetch_max(object, operand, Model);
    }
    __builtin_unreachable();
  });
}

template <typename Bits, typename T>
T floatingAtomic(T *object, AtomicOp op, T operand, Order order, Scope scope) {
  if (op == AtomicOp::Load || op == AtomicOp::Store || op == AtomicOp::Exchange)
    return __builtin_bit_cast(T, integerAtomic(reinterpret_cast<Bits *>(object), op,
                                               __builtin_bit_cast(Bits, operand), order, scope));
  return withOrder(order, [=]<int Model>() {
    return op == AtomicOp::Add   ? __atomic_fetch_add(object, operand, Model)
           : op == AtomicOp::Min ? __atomic_fetch_min(object, operand, Model)
                                 : __atomic_fetch_max(object, operand, Model);
  });
}

template <typename T> T compareExchange(T *object, T expected, T desired, Order order, Scope) {
  withOrder(order, [&]<int Model>() {
    return __atomic_compare_exchange_n(object, &expected, desired, false, Model, Model);
  });
  return expected;
}

} // namespace

DPCXX_DEFINE_ATOMICS(integerAtomic, floatingAtomic, compareExchange)

void __dpcxx_fence(Order order, Scope scope) noexcept {
  if (order == Order::Relaxed)
    return;
  // One thread runs a whole work-group, so only the compiler could change the order within it.
  if (scope <= Scope::WorkGroup)
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
  else if (order == Order::SequentiallyConsistent)
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
  else
    __atomic_thread_fence(__ATOMIC_ACQ_REL);
}
