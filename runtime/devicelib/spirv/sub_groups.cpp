// PoCL takes a whole row of the work-group as a sub-group, however long, and runs each sub-group
// function as a work-group barrier, which is wrong where sub-groups take different paths. There a
// kernel that requires no size gets sub-groups of one work-item, which need no barrier.
#include "runtime/abi/spirv_entry.hpp"
#include "runtime/devicelib/spirv/instructions.hpp"

/// The `spirv` step replaces this by the kernel's required size, or 1.
extern "C" uint32_t __dpcxx_required_sub_group_size() DPCXX_PURE;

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

static bool isEmulated() {
  return __spirv_SpecConstant(static_cast<int>(dpcxx::abi::EmulatedSubGroupsId), 0) != 0;
}

static bool isAlone() { return isEmulated() && __dpcxx_required_sub_group_size() == 1; }

static uint32_t linearId() {
  return __spirv_BuiltInLocalInvocationId(0) +
         __spirv_BuiltInWorkgroupSize(0) *
             (__spirv_BuiltInLocalInvocationId(1) +
              __spirv_BuiltInWorkgroupSize(1) * __spirv_BuiltInLocalInvocationId(2));
}

static uint32_t workGroupSize() {
  return __spirv_BuiltInWorkgroupSize(0) * __spirv_BuiltInWorkgroupSize(1) *
         __spirv_BuiltInWorkgroupSize(2);
}

extern "C" {

uint32_t __dpcxx_sub_group_max_size() noexcept {
  return isEmulated() ? __dpcxx_required_sub_group_size() : __spirv_BuiltInSubgroupMaxSize();
}

uint32_t __dpcxx_sub_group_id() noexcept {
  return isEmulated() ? linearId() / __dpcxx_required_sub_group_size()
                      : __spirv_BuiltInSubgroupId();
}

uint32_t __dpcxx_sub_group_local_id() noexcept {
  return isEmulated() ? linearId() % __dpcxx_required_sub_group_size()
                      : __spirv_BuiltInSubgroupLocalInvocationId();
}

uint32_t __dpcxx_sub_group_count() noexcept {
  return isEmulated() ? (workGroupSize() - 1) / __dpcxx_required_sub_group_size() + 1
                      : __spirv_BuiltInNumSubgroups();
}

uint32_t __dpcxx_sub_group_size() noexcept {
  if (!isEmulated())
    return __spirv_BuiltInSubgroupSize();
  const uint32_t full = __dpcxx_required_sub_group_size();
  const uint32_t rest = workGroupSize() - linearId() / full * full;
  return rest < full ? rest : full;
}

void __dpcxx_sub_group_barrier() noexcept {
  if (!isAlone())
    __spirv_ControlBarrier(spv::Subgroup, spv::Subgroup,
                           spv::SequentiallyConsistent | spv::LocalAndGlobalMemory);
}

// An emulated shuffle or ballot is a barrier already.
void __dpcxx_order_sub_group_memory() noexcept {
  if (!isEmulated())
    __dpcxx_sub_group_barrier();
}

uint32_t __dpcxx_shuffle(dpcxx::builtin::Shuffle kind, uint32_t value, uint32_t operand) noexcept {
  using enum dpcxx::builtin::Shuffle;
  if (isAlone())
    return value;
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
  if (isAlone())
    return predicate;
  const spv::Ballot words = __spirv_GroupNonUniformBallot(spv::Subgroup, predicate);
  const uint64_t members = ~uint64_t{0} >> (64 - __dpcxx_sub_group_size());
  return (words.x | uint64_t{words.y} << 32) & members;
}

bool __dpcxx_can_fold(Fold, AtomicOp op, size_t, bool) noexcept {
  return op != AtomicOp::And && op != AtomicOp::Or && op != AtomicOp::Xor && !isEmulated();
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
