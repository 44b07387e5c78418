// The collectives that the group functions are made of, for both kinds of group. Each is also a
// barrier of its group, and a broadcast or a reduction gives all its work-items the same bits.
#pragma once

#include <sycl/detail/lane_set.hpp>
#include <sycl/detail/native_folds.hpp>
#include <sycl/group.hpp>
#include <sycl/sub_group.hpp>

#ifdef __SYCL_DEVICE_ONLY__
#include <sycl/detail/work_group_collectives.hpp>
#endif

namespace sycl::detail {

#ifdef __SYCL_DEVICE_ONLY__

template <typename T> T broadcast(sub_group, T x, size_t source) {
  return ordered_shuffle<shuffle_kind::Index>(x, static_cast<uint32_t>(source));
}
template <int Dimensions, typename T> T broadcast(const group<Dimensions> &g, T x, size_t source) {
  return detail::broadcast_in_work_group(x, g.get_local_linear_id() == source);
}

/// Combines the values of the first `count` work-items, of which there is at least one.
template <typename T, typename Operation> T reduce(sub_group, T x, Operation op, size_t count) {
  __dpcxx_order_sub_group_memory();
  return detail::reduce_by_shuffles(x, op, static_cast<uint32_t>(count));
}
template <int Dimensions, typename T, typename Operation>
T reduce(const group<Dimensions> &g, T x, Operation op, size_t count) {
  return detail::combine_in_work_group<scan_kind::Total>(x, op, g.get_local_linear_id(), count);
}

template <scan_kind Kind, typename T, typename Operation> T scan(sub_group, T x, Operation op) {
  __dpcxx_order_sub_group_memory();
  return detail::scan_by_shuffles<Kind>(x, op);
}
template <scan_kind Kind, int Dimensions, typename T, typename Operation>
T scan(const group<Dimensions> &g, T x, Operation op) {
  return detail::combine_in_work_group<Kind>(x, op, g.get_local_linear_id(),
                                             g.get_local_linear_range());
}

#else

// The host is a group of one.
template <typename Group, typename T> T broadcast(const Group &, T x, size_t) { return x; }
template <typename Group, typename T, typename Operation>
T reduce(const Group &, T x, Operation, size_t) {
  return x;
}
template <scan_kind, typename Group, typename T, typename Operation>
T scan(const Group &, T x, Operation) {
  return x;
}

#endif

inline bool any_of(sub_group, bool predicate) { return ballot(predicate) != 0; }

template <int Dimensions> bool any_of(const group<Dimensions> &g, bool predicate) {
  const closed_operation<uint32_t, bit_or<>> either{};
  return detail::reduce(g, uint32_t(predicate), either, g.get_local_linear_range()) != 0;
}

} // namespace sycl::detail
