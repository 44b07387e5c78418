// Reductions and scans of a sub-group, made of shuffles. None needs an identity or orders memory.
//
// Both take log2(width) steps, in which a work-item combines its value with one twice as far away
// as before. The operands stay in the order of their work-items.
//
// Unless sub-groups are independent, a shuffle may be a barrier of the whole work-group. So every
// sub-group then makes the same shuffles, whatever its size.
#pragma once

#include <sycl/detail/native_folds.hpp>
#include <sycl/detail/shuffle.hpp>

namespace sycl::detail {

/// The work-items that take part: a sub-group, or with `InWarp` its whole warp.
template <bool InWarp> struct lanes {
  DPCXX_INLINE static uint32_t own() {
    if constexpr (InWarp)
      return __dpcxx_warp_lane();
    else
      return __dpcxx_sub_group_local_id();
  }
  DPCXX_INLINE static uint32_t width() {
    if constexpr (InWarp)
      return __dpcxx_warp_size();
    else
      return __dpcxx_sub_group_max_size();
  }
  DPCXX_INLINE static bool are_sub_group() {
    return !InWarp || __dpcxx_sub_group_max_size() == width();
  }
};

/// Combines the values of the first `count` work-items, of which there is at least one.
template <bool InWarp = false, typename T, typename Operation>
T reduce_by_shuffles(T x, const Operation &op, uint32_t count) {
  constexpr operation kind = closed_kind<Operation>;
  const uint32_t lane = lanes<InWarp>::own(), width = lanes<InWarp>::width();
  if constexpr (may_fold_natively<T>(kind))
    if (detail::can_fold<scan_kind::Total, kind, T>() && lanes<InWarp>::are_sub_group())
      return detail::native_fold<scan_kind::Total, kind>(lane < count ? x : identity<kind, T>());

  if (__dpcxx_target_has_independent_sub_groups() && count == width) {
#pragma unroll
    for (uint32_t mask = 1; mask < dpcxx::builtin::MaxWarpSize; mask *= 2)
      if (mask < width)
        x = op(x, shuffle<shuffle_kind::Xor, InWarp>(x, mask));
    // Each work-item has combined the values in an order of its own, which only integers forgive.
    if constexpr (std::is_integral_v<T> && kind != operation::unknown)
      return x;
  } else {
    for (uint32_t distance = 1; distance < width; distance *= 2) {
      const T next = shuffle<shuffle_kind::Down, InWarp>(x, distance);
      if (lane + distance < count)
        x = op(x, next);
    }
  }
  return shuffle<shuffle_kind::Index, InWarp>(x, 0);
}

template <scan_kind Kind, bool InWarp = false, typename T, typename Operation>
T scan_by_shuffles(T x, const Operation &op) {
  constexpr operation kind = closed_kind<Operation>;
  if constexpr (may_fold_natively<T>(kind))
    if (detail::can_fold<Kind, kind, T>() && lanes<InWarp>::are_sub_group())
      return detail::native_fold<Kind, kind>(x);

  const uint32_t lane = lanes<InWarp>::own(), width = lanes<InWarp>::width();
  for (uint32_t distance = 1; distance < width; distance *= 2) {
    const T previous = shuffle<shuffle_kind::Up, InWarp>(x, distance);
    if (lane >= distance)
      x = op(previous, x);
  }
  if constexpr (Kind == scan_kind::Exclusive)
    return shuffle<shuffle_kind::Up, InWarp>(x, 1);
  else
    return x;
}

} // namespace sycl::detail
