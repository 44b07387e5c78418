// PoCL takes a whole row of the work-group as a sub-group, however long, and runs each sub-group
// function as a work-group barrier, which is wrong where sub-groups take different paths. There a
// kernel that requires no size gets sub-groups of one work-item, which need no barrier.
#include "runtime/abi/spirv_entry.hpp"
#include "runtime/devicelib/spirv/instructions.hpp"

/// The `spirv` step replaces this by the kernel's required size, or 1.
extern "C" uint32_t __dpcxx_required_sub_group_size() DPCXX_PURE;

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
}
