// Broadcast, reduction and scan for sub-groups and work-groups. None needs an identity.
//
// Some devices run a shuffle as a work-group barrier. So outside NVIDIA's code every sub-group
// makes the same shuffles whatever its size, and work-groups use local memory alone.
#pragma once

#include <sycl/detail/native_folds.hpp>
#include <sycl/group.hpp>
#include <sycl/sub_group.hpp>

namespace sycl::detail {

/// Local memory for one collective, which leaves it ready for the next call without a barrier.
template <typename T, size_t Count> DPCXX_INLINE T *local_scratch() {
  return static_cast<T *>(
      DPCXX_DEVICE_OR_HOST(__dpcxx_local_allocate(sizeof(T) * Count, alignof(T)), nullptr));
}

DPCXX_INLINE void work_group_barrier() { DPCXX_ON_DEVICE(__dpcxx_work_group_barrier()); }

template <typename T> T broadcast(sub_group, T x, size_t source) {
  return shuffle<shuffle_kind::Index>(x, static_cast<uint32_t>(source));
}

template <int Dimensions, typename T> T broadcast(const group<Dimensions> &g, T x, size_t source) {
  void *slot = local_scratch<T, 1>();
  if (g.get_local_linear_id() == source)
    __builtin_memcpy(slot, static_cast<const void *>(__builtin_addressof(x)), sizeof(T));
  work_group_barrier();
  __builtin_memcpy(static_cast<void *>(__builtin_addressof(x)), slot, sizeof(T));
  work_group_barrier();
  return x;
}

/// Combines the values of the first `count` work-items, of which there is at least one.
template <typename T, typename Operation> T reduce(sub_group g, T x, Operation op, size_t count) {
  const uint32_t lane = g.get_local_linear_id();
  if constexpr (constexpr operation kind = closed_kind<Operation>;
                has_native_fold<T>(scan_kind::Total, kind))
    if (__dpcxx_can_fold())
      return native_fold<scan_kind::Total, kind>(lane < count ? x : identity<kind, T>());
#ifdef __NVPTX__
  if (count == 32) {
#pragma unroll
    for (uint32_t mask = 16; mask > 0; mask /= 2)
      x = op(x, shuffle<shuffle_kind::Xor>(x, mask));
    return x;
  }
#endif
  const auto width = static_cast<uint32_t>(g.get_max_local_range()[0]);
  for (uint32_t distance = 1; distance < width; distance *= 2) {
    const T next = shuffle<shuffle_kind::Down>(x, distance);
    if (lane + distance < static_cast<uint32_t>(count))
      x = op(x, next);
  }
  return broadcast(g, x, 0);
}

template <scan_kind Kind, typename T, typename Operation> T scan(sub_group g, T x, Operation op) {
  if constexpr (has_native_fold<T>(Kind, closed_kind<Operation>))
    if (__dpcxx_can_fold())
      return native_fold<Kind, closed_kind<Operation>>(x);
  const uint32_t lane = g.get_local_linear_id();
  const auto width = static_cast<uint32_t>(g.get_max_local_range()[0]);
  for (uint32_t distance = 1; distance < width; distance *= 2) {
    const T previous = shuffle<shuffle_kind::Up>(x, distance);
    if (lane >= distance)
      x = op(previous, x);
  }
  if constexpr (Kind == scan_kind::Exclusive)
    return shuffle<shuffle_kind::Up>(x, 1);
  else
    return x;
}

#ifdef __NVPTX__

inline constexpr uint32_t warp_size = 32;

template <int Dimensions, typename T, typename Operation>
T reduce(const group<Dimensions> &, T x, Operation op, size_t count) {
  const sub_group warp{internal_tag()};
  const uint32_t index = warp.get_group_linear_id();
  const auto items = static_cast<uint32_t>(count);
  const uint32_t warps = (items + warp_size - 1) / warp_size;
  T *partials = local_scratch<T, warp_size + 1>();
  if (index < warps) {
    const uint32_t remaining = items - index * warp_size;
    x = detail::reduce(warp, x, op, remaining < warp_size ? remaining : warp_size);
    if (warp.leader())
      partials[index] = x;
  }
  work_group_barrier();
  if (index == 0) {
    const uint32_t lane = warp.get_local_linear_id();
    x = detail::reduce(warp, partials[lane < warps ? lane : 0], op, warps);
    if (warp.leader())
      partials[warp_size] = x;
  }
  work_group_barrier();
  return partials[warp_size];
}

template <scan_kind Kind, int Dimensions, typename T, typename Operation>
T scan(const group<Dimensions> &, T x, Operation op) {
  const sub_group warp{internal_tag()};
  const uint32_t index = warp.get_group_linear_id();
  T *totals = local_scratch<T, warp_size>();
  x = detail::scan<scan_kind::Inclusive>(warp, x, op);
  if (warp.get_local_linear_id() == warp_size - 1)
    totals[index] = x;
  if constexpr (Kind == scan_kind::Exclusive)
    x = shuffle<shuffle_kind::Up>(x, 1);
  work_group_barrier();
  if (index > 0) {
    T before = totals[0];
    for (uint32_t i = 1; i < index; ++i)
      before = op(before, totals[i]);
    x = Kind == scan_kind::Exclusive && warp.leader() ? before : T(op(before, x));
  }
  work_group_barrier();
  return x;
}

#else

/// The leader combines the values in order, a batch at a time: on a CPU, where a work-group is a
/// loop, that is less work than a tree and has two barriers.
template <scan_kind Kind, typename T, typename Operation>
T combine_in_leader(size_t position, size_t count, T x, Operation op) {
  constexpr size_t batch = 256;
  T *slots = local_scratch<T, batch + 1>();
  T &total = slots[batch];
  size_t first = 0;
  do {
    const size_t slot = position - first;
    if (slot < batch)
      slots[slot] = x;
    work_group_barrier();
    if (position == 0) {
      const size_t size = count - first < batch ? count - first : batch;
      T sum = first == 0 ? slots[0] : total;
      for (size_t i = first == 0 ? 1 : 0; i < size; ++i) {
        const T next = op(sum, slots[i]);
        if constexpr (Kind != scan_kind::Total)
          slots[i] = Kind == scan_kind::Inclusive ? next : sum;
        sum = next;
      }
      total = sum;
    }
    work_group_barrier();
    if (Kind != scan_kind::Total && slot < batch)
      x = slots[slot];
    first += batch;
  } while (first < count);
  return Kind == scan_kind::Total ? total : x;
}

template <int Dimensions, typename T, typename Operation>
T reduce(const group<Dimensions> &g, T x, Operation op, size_t count) {
  return combine_in_leader<scan_kind::Total>(g.get_local_linear_id(), count, x, op);
}

template <scan_kind Kind, int Dimensions, typename T, typename Operation>
T scan(const group<Dimensions> &g, T x, Operation op) {
  return combine_in_leader<Kind>(g.get_local_linear_id(), g.get_local_linear_range(), x, op);
}

#endif

inline bool any_of(sub_group, bool predicate) { return ballot(predicate) != 0; }

template <int Dimensions> bool any_of(const group<Dimensions> &g, bool predicate) {
  const closed_operation<uint32_t, bit_or<>> either{};
  return detail::reduce(g, uint32_t(predicate), either, g.get_local_linear_range()) != 0;
}

} // namespace sycl::detail
