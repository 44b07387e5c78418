// Orders and scopes that stay variable after inlining are replaced by the strongest.
#include "runtime/devicelib/common/atomic_entry_points.hpp"
#include "runtime/devicelib/spirv/instructions.hpp"

using dpcxx::builtin::AtomicOp;
using dpcxx::builtin::Order;
using dpcxx::builtin::Scope;

#define DECLARE_UPDATE(name, T) T __spirv_Atomic##name(T *, int scope, int semantics, T) noexcept;
#define DECLARE_INTEGER(T, Signed)                                                                 \
  T __spirv_AtomicLoad(T *, int scope, int semantics) noexcept;                                    \
  void __spirv_AtomicStore(T *, int scope, int semantics, T) noexcept;                             \
  T __spirv_AtomicCompareExchange(T *, int scope, int equal, int unequal, T, T expected) noexcept; \
  DECLARE_UPDATE(Exchange, T)                                                                      \
  DECLARE_UPDATE(IAdd, T)                                                                          \
  DECLARE_UPDATE(And, T)                                                                           \
  DECLARE_UPDATE(Or, T)                                                                            \
  DECLARE_UPDATE(Xor, T)                                                                           \
  DECLARE_UPDATE(UMin, T)                                                                          \
  DECLARE_UPDATE(UMax, T)                                                                          \
  DECLARE_UPDATE(SMin, Signed)                                                                     \
  DECLARE_UPDATE(SMax, Signed)
#define DECLARE_FLOATING(T)                                                                        \
  DECLARE_UPDATE(FAddEXT, T) DECLARE_UPDATE(FMinEXT, T) DECLARE_UPDATE(FMaxEXT, T)
DECLARE_INTEGER(uint32_t, int32_t)
DECLARE_INTEGER(uint64_t, int64_t)
DECLARE_FLOATING(float)
DECLARE_FLOATING(double)

static int toSpirV(Scope scope) {
  return scope == Scope::System   ? spv::CrossDevice
         : scope == Scope::Device ? spv::Device
                                  : spv::Workgroup;
}

/// The semantics of `order` for an access that reads, writes or both.
static int toSpirV(Order order, bool reads = true, bool writes = true) {
  if (order == Order::SequentiallyConsistent)
    return spv::SequentiallyConsistent | spv::LocalAndGlobalMemory;
  const bool acquires = reads && (order == Order::Acquire || order == Order::AcquireRelease);
  const bool releases = writes && (order == Order::Release || order == Order::AcquireRelease);
  if (!acquires && !releases)
    return spv::Relaxed;
  return spv::LocalAndGlobalMemory | (!releases   ? spv::Acquire
                                      : !acquires ? spv::Release
                                                  : spv::AcquireRelease);
}

template <typename T>
[[gnu::always_inline]] static T integerAtomic(T *object, AtomicOp op, T operand, Order order,
                                              Scope sharers) {
  using Signed = __make_signed(T);
  const int scope = toSpirV(sharers), semantics = toSpirV(order);
  switch (op) {
  case AtomicOp::Load:
    return __spirv_AtomicLoad(object, scope, toSpirV(order, true, false));
  case AtomicOp::Store:
    __spirv_AtomicStore(object, scope, toSpirV(order, false, true), operand);
    return operand;
  case AtomicOp::Exchange:
    return __spirv_AtomicExchange(object, scope, semantics, operand);
  case AtomicOp::Add:
    return __spirv_AtomicIAdd(object, scope, semantics, operand);
  case AtomicOp::And:
    return __spirv_AtomicAnd(object, scope, semantics, operand);
  case AtomicOp::Or:
    return __spirv_AtomicOr(object, scope, semantics, operand);
  case AtomicOp::Xor:
    return __spirv_AtomicXor(object, scope, semantics, operand);
  case AtomicOp::Min:
    return __spirv_AtomicSMin(reinterpret_cast<Signed *>(object), scope, semantics, operand);
  case AtomicOp::Max:
    return __spirv_AtomicSMax(reinterpret_cast<Signed *>(object), scope, semantics, operand);
  case AtomicOp::UnsignedMin:
    return __spirv_AtomicUMin(object, scope, semantics, operand);
  case AtomicOp::UnsignedMax:
    return __spirv_AtomicUMax(object, scope, semantics, operand);
  }
  __builtin_unreachable();
}

template <typename Bits, typename T>
[[gnu::always_inline]] static T floatingAtomic(T *object, AtomicOp op, T operand, Order order,
                                               Scope scope) {
  if (op == AtomicOp::Add)
    return __spirv_AtomicFAddEXT(object, toSpirV(scope), toSpirV(order), operand);
  if (op == AtomicOp::Min)
    return __spirv_AtomicFMinEXT(object, toSpirV(scope), toSpirV(order), operand);
  if (op == AtomicOp::Max)
    return __spirv_AtomicFMaxEXT(object, toSpirV(scope), toSpirV(order), operand);
  return __builtin_bit_cast(T, integerAtomic(reinterpret_cast<Bits *>(object), op,
                                             __builtin_bit_cast(Bits, operand), order, scope));
}

template <typename T>
static T compareExchange(T *object, T expected, T desired, Order order, Scope scope) {
  return __spirv_AtomicCompareExchange(object, toSpirV(scope), toSpirV(order),
                                       toSpirV(order, true, false), desired, expected);
}

void __dpcxx_fence(Order order, Scope scope) noexcept {
  if (order != Order::Relaxed)
    __spirv_MemoryBarrier(toSpirV(scope), toSpirV(order));
}

DPCXX_DEFINE_ATOMICS(integerAtomic, floatingAtomic, compareExchange)
