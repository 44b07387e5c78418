// Sub-groups. For PoCL, the runtime replaces these instructions by code of its own.
#include "runtime/devicelib/spirv/instructions.hpp"

using dpcxx::builtin::AtomicOp;
using dpcxx::builtin::Fold;

#define DECLARE_FOLD(name, T) T __spirv_Group##name(int scope, int operation, T) DPCXX_COLLECTIVE;
#define DECLARE_INTEGER_FOLDS(T, Signed)                                                           \
  DECLARE_FOLD(IAdd, T)                                                                            \
  DECLARE_FOLD(UMin, T) DECLARE_FOLD(UMax, T) DECLARE_FOLD(SMin, Signed) DECLARE_FOLD(SMax, Signed)
DECLARE_INTEGER_FOLDS(uint32_t, int32_t)
DECLARE_INTEGER_FOLDS(uint64_t, int64_t)
DECLARE_FOLD(FAdd, float)
DECLARE_FOLD(FAdd, double)

/// The instructions need their kind as a literal.
template <Fold Kind, typename T> static T foldAs(AtomicOp op, T value) {
  constexpr int Operation = static_cast<int>(Kind);
  if constexpr (__is_floating_point(T)) {
    return __spirv_GroupFAdd(spv::Subgroup, Operation, value);
  } else {
    const auto number = static_cast<__make_signed(T)>(value);
    return op == AtomicOp::Add           ? __spirv_GroupIAdd(spv::Subgroup, Operation, value)
           : op == AtomicOp::Min         ? __spirv_GroupSMin(spv::Subgroup, Operation, number)
           : op == AtomicOp::Max         ? __spirv_GroupSMax(spv::Subgroup, Operation, number)
           : op == AtomicOp::UnsignedMin ? __spirv_GroupUMin(spv::Subgroup, Operation, value)
                                         : __spirv_GroupUMax(spv::Subgroup, Operation, value);
  }
}

extern "C" {

uint32_t __dpcxx_sub_group_max_size() noexcept { return __spirv_BuiltInSubgroupMaxSize(); }
uint32_t __dpcxx_sub_group_id() noexcept { return __spirv_BuiltInSubgroupId(); }
uint32_t __dpcxx_sub_group_local_id() noexcept {
  return __spirv_BuiltInSubgroupLocalInvocationId();
}
uint32_t __dpcxx_sub_group_count() noexcept { return __spirv_BuiltInNumSubgroups(); }
uint32_t __dpcxx_sub_group_size() noexcept { return __spirv_BuiltInSubgroupSize(); }

void __dpcxx_sub_group_barrier() noexcept {
  __spirv_ControlBarrier(spv::Subgroup, spv::Subgroup,
                         spv::SequentiallyConsistent | spv::LocalAndGlobalMemory);
}

void __dpcxx_order_sub_group_memory() noexcept { __dpcxx_sub_group_barrier(); }

uint32_t __dpcxx_shuffle(dpcxx::builtin::Shuffle kind, uint32_t value, uint32_t operand) noexcept {
  using enum dpcxx::builtin::Shuffle;
  // Not every device has the relative shuffles.
  const uint32_t self = __dpcxx_sub_group_local_id();
  const uint32_t source = kind == Up     ? self - operand
                          : kind == Down ? self + operand
                          : kind == Xor  ? self ^ operand
                                         : operand;
  return __spirv_GroupNonUniformShuffle(spv::Subgroup, value,
                                        source < __dpcxx_sub_group_size() ? source : self);
}

uint64_t __dpcxx_ballot(bool predicate) noexcept {
  const spv::Ballot words = __spirv_GroupNonUniformBallot(spv::Subgroup, predicate);
  const uint64_t members = ~uint64_t{0} >> (64 - __dpcxx_sub_group_size());
  return (words.x | uint64_t{words.y} << 32) & members;
}

bool __dpcxx_can_fold(Fold, AtomicOp op, size_t, bool) noexcept {
  return op != AtomicOp::And && op != AtomicOp::Or && op != AtomicOp::Xor;
}

#define DEFINE_FOLD(suffix, T)                                                                     \
  T __dpcxx_fold_##suffix(Fold kind, AtomicOp op, T value) noexcept {                              \
    return kind == Fold::Total       ? foldAs<Fold::Total>(op, value)                              \
           : kind == Fold::Inclusive ? foldAs<Fold::Inclusive>(op, value)                          \
                                     : foldAs<Fold::Exclusive>(op, value);                         \
  }
DEFINE_FOLD(u32, uint32_t)
DEFINE_FOLD(u64, uint64_t)
DEFINE_FOLD(f32, float)
DEFINE_FOLD(f64, double)
}
