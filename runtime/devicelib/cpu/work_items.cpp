// Ids, sub-groups and the kinds of memory.
#include "runtime/devicelib/cpu/primitives.hpp"

using namespace dpcxx::builtin;

static const dpcxx::abi::CpuWorkGroup &group() { return *__dpcxx_item_group(); }

static size_t firstOfSubGroup() { return __dpcxx_item_index() - __dpcxx_sub_group_local_id(); }

static bool isWithin(const void *address, const void *begin, const void *end) {
  const auto offset = [begin](const void *pointer) {
    return reinterpret_cast<uintptr_t>(pointer) - reinterpret_cast<uintptr_t>(begin);
  };
  return offset(address) < offset(end);
}

bool __dpcxx_target_has_independent_sub_groups() noexcept { return false; }
bool __dpcxx_target_loops_over_work_items() noexcept { return true; }
bool __dpcxx_target_has_read_only_cache() noexcept { return false; }

size_t __dpcxx_local_id(int axis) noexcept {
  return axis == 0 ? __dpcxx_item_x() : axis == 1 ? __dpcxx_item_y() : __dpcxx_item_z();
}
size_t __dpcxx_global_id(int axis) noexcept {
  return group().firstId[axis] + __dpcxx_local_id(axis);
}
size_t __dpcxx_group_id(int axis) noexcept { return group().groupId[axis]; }
size_t __dpcxx_local_size(int axis) noexcept { return group().size[axis]; }
size_t __dpcxx_group_count(int axis) noexcept { return group().groupCount[axis]; }
size_t __dpcxx_fits_in_int(size_t value) noexcept { return value; }
size_t __dpcxx_row_offset(size_t offset, size_t) noexcept { return offset; }

uint32_t __dpcxx_sub_group_id() noexcept {
  return __dpcxx_item_index() / __dpcxx_sub_group_max_size();
}
uint32_t __dpcxx_sub_group_count() noexcept {
  return (group().itemCount + __dpcxx_sub_group_max_size() - 1) / __dpcxx_sub_group_max_size();
}
uint32_t __dpcxx_sub_group_size() noexcept {
  const uint32_t rest = group().itemCount - firstOfSubGroup();
  return __builtin_elementwise_min(rest, __dpcxx_sub_group_max_size());
}

// An exchange or a vote is a barrier already.
void __dpcxx_order_sub_group_memory() noexcept {}

// As on NVIDIA's GPUs, an index wraps around, any other source beyond the full size gives the
// caller's own value, and a work-item that does not exist gives 0.
uint32_t __dpcxx_shuffle(Shuffle kind, uint32_t value, uint32_t operand) noexcept {
  const uint32_t size = __dpcxx_sub_group_max_size(), lane = __dpcxx_sub_group_local_id();
  const uint32_t source = kind == Shuffle::Up     ? lane - operand
                          : kind == Shuffle::Down ? lane + operand
                          : kind == Shuffle::Xor  ? lane ^ operand
                                                  : operand;
  const uint32_t result = __dpcxx_item_exchange(value, source & (size - 1));
  return kind == Shuffle::Index || (operand | source) < size ? result : value;
}

uint64_t __dpcxx_ballot(bool predicate) noexcept { return __dpcxx_item_votes(predicate); }

bool __dpcxx_can_fold(Fold, AtomicOp, size_t, bool) noexcept { return false; }
uint32_t __dpcxx_fold_u32(Fold, AtomicOp, uint32_t) noexcept { __builtin_trap(); }
uint64_t __dpcxx_fold_u64(Fold, AtomicOp, uint64_t) noexcept { __builtin_trap(); }
float __dpcxx_fold_f32(Fold, AtomicOp, float) noexcept { __builtin_trap(); }
double __dpcxx_fold_f64(Fold, AtomicOp, double) noexcept { __builtin_trap(); }

void *__dpcxx_local_memory() noexcept { return group().localMemory; }

bool __dpcxx_is_local(const void *address) noexcept {
  return isWithin(address, group().staticLocalMemory, group().localEnd);
}
bool __dpcxx_is_private(const void *address) noexcept {
  return isWithin(address, group().stack, group().stackEnd) ||
         isWithin(address, group().itemStorage, group().itemStorageEnd);
}
bool __dpcxx_is_global(const void *address) noexcept {
  return !__dpcxx_is_local(address) && !__dpcxx_is_private(address);
}
void __dpcxx_load_read_only(void *to, const void *from, size_t size) noexcept {
  __builtin_memcpy(to, from, size);
}
