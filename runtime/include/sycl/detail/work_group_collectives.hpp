// Broadcast, reduction and scan of a work-group, through local memory. None needs an identity.
//
// All collectives of a kernel share two blocks, so local memory does not grow with the number of
// calls. Each collective is one or more rounds of two barriers, and keeps to this schedule:
//
//                              inbox    outbox
//   before the first barrier   write
//   between the barriers       read     write, and read by the writer
//   after the second barrier            read
//
// A barrier then lies between any write of a block and any read by another work-item, within a
// round and from one round to the next. So rounds of any kinds and types may follow each other, in
// loops too, with no third barrier.
#pragma once

#include <sycl/detail/sub_group_collectives.hpp>

namespace sycl::detail {

/// Values go in and out as bytes, since the next collective may keep another type in their place.
template <dpcxx::builtin::LocalBlock Block, typename T, size_t Count> class shared_slots {
public:
  DPCXX_INLINE shared_slots()
      : m_slots(static_cast<T *>(__dpcxx_local_allocate(sizeof(T) * Count, alignof(T), Block))) {}

  DPCXX_INLINE void write(size_t index, const T &value) const {
    __builtin_memcpy(m_slots + index, __builtin_addressof(value), sizeof(T));
  }
  /// `T` need have no default constructor, so the result starts as a copy of `any`.
  DPCXX_INLINE T read(size_t index, T any) const {
    __builtin_memcpy(__builtin_addressof(any), m_slots + index, sizeof(T));
    return any;
  }

private:
  T *m_slots;
};

template <typename T, size_t Count>
using inbox = shared_slots<dpcxx::builtin::LocalBlock::Inbox, T, Count>;
template <typename T, size_t Count>
using outbox = shared_slots<dpcxx::builtin::LocalBlock::Outbox, T, Count>;

template <typename T> T broadcast_in_work_group(T x, bool is_source) {
  const inbox<T, 1> slot;
  if (is_source)
    slot.write(0, x);
  __dpcxx_work_group_barrier();
  const T result = slot.read(0, x);
  __dpcxx_work_group_barrier();
  return result;
}

/// The leader combines the first `count` values in order, a batch in each round. Where a
/// work-group is a loop, that is less work than a tree.
template <scan_kind Kind, typename T, typename Operation>
T combine_in_leader(T x, const Operation &op, size_t position, size_t count) {
  constexpr size_t batch = sizeof(T) <= 16 ? 256 : 4095 / sizeof(T) + 1;
  constexpr size_t total = Kind == scan_kind::Total ? 0 : batch;
  const inbox<T, batch> values;
  const outbox<T, total + 1> sums;
  size_t first = 0;
  do {
    const size_t slot = position - first;
    if (slot < batch)
      values.write(slot, x);
    __dpcxx_work_group_barrier();
    if (position == 0) {
      const size_t size = count - first < batch ? count - first : batch;
      T sum = first == 0 ? values.read(0, x) : sums.read(total, x);
      if constexpr (Kind != scan_kind::Total)
        sums.write(0, sum);
      for (size_t i = first == 0 ? 1 : 0; i < size; ++i) {
        const T next = op(sum, values.read(i, sum));
        if constexpr (Kind != scan_kind::Total)
          sums.write(i, Kind == scan_kind::Inclusive ? next : sum);
        sum = next;
      }
      sums.write(total, sum);
    }
    __dpcxx_work_group_barrier();
    if (Kind != scan_kind::Total && slot < batch)
      x = sums.read(slot, x);
    first += batch;
  } while (first < count);
  return Kind == scan_kind::Total ? sums.read(total, x) : x;
}

/// Each warp reduces its values, and then the first reduces their results.
template <typename T, typename Operation>
T reduce_in_two_levels(T x, const Operation &op, uint32_t count) {
  const uint32_t width = __dpcxx_warp_size();
  const uint32_t index = __dpcxx_warp_id(), lane = __dpcxx_warp_lane();
  const uint32_t parts = (count + width - 1) / width;
  const inbox<T, dpcxx::builtin::MaxWarpCount> partials;
  const outbox<T, 1> total;
  if (index < parts) {
    const uint32_t remaining = count - index * width;
    x = detail::reduce_by_shuffles<true>(x, op, remaining < width ? remaining : width);
    if (lane == 0)
      partials.write(index, x);
  }
  __dpcxx_work_group_barrier();
  if (index == 0) {
    x = detail::reduce_by_shuffles<true>(partials.read(lane < parts ? lane : 0, x), op, parts);
    if (lane == 0)
      total.write(0, x);
  }
  __dpcxx_work_group_barrier();
  return total.read(0, x);
}

/// Each warp scans its values, and then adds the totals of the warps before it.
template <scan_kind Kind, typename T, typename Operation>
T scan_in_two_levels(T x, const Operation &op) {
  const uint32_t width = __dpcxx_warp_size();
  const uint32_t index = __dpcxx_warp_id(), lane = __dpcxx_warp_lane();
  const inbox<T, dpcxx::builtin::MaxWarpCount> totals;
  x = detail::scan_by_shuffles<scan_kind::Inclusive, true>(x, op);
  if (lane == width - 1)
    totals.write(index, x);
  if constexpr (Kind == scan_kind::Exclusive)
    x = shuffle<shuffle_kind::Up, true>(x, 1);
  __dpcxx_work_group_barrier();
  if (index > 0) {
    T before = totals.read(0, x);
    for (uint32_t i = 1; i < index; ++i)
      before = op(before, totals.read(i, x));
    x = Kind == scan_kind::Exclusive && lane == 0 ? before : op(before, x);
  }
  __dpcxx_work_group_barrier();
  return x;
}

/// `count` is the size of the work-group, or for a total any number from 1 up to that.
template <scan_kind Kind, typename T, typename Operation>
T combine_in_work_group(T x, const Operation &op, size_t position, size_t count) {
  // Two levels keep a value for each warp, which is too much local memory for a large type.
  if constexpr (sizeof(T) <= 256)
    if (__dpcxx_target_has_independent_sub_groups()) {
      if constexpr (Kind == scan_kind::Total)
        return detail::reduce_in_two_levels(x, op, static_cast<uint32_t>(count));
      else
        return detail::scan_in_two_levels<Kind>(x, op);
    }
  return detail::combine_in_leader<Kind>(x, op, position, count);
}

} // namespace sycl::detail
