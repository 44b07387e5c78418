// Barriers, and the functions that move values between the work-items of a group.
#pragma once

#include <sycl/detail/collectives.hpp>

#include <type_traits>

namespace sycl {

template <typename T> struct is_group : std::false_type {};
template <int Dimensions> struct is_group<group<Dimensions>> : std::true_type {};
template <> struct is_group<sub_group> : std::true_type {};
template <typename T> inline constexpr bool is_group_v = is_group<T>::value;

namespace detail {
template <typename Group, typename Result>
using if_group = std::enable_if_t<is_group_v<std::decay_t<Group>>, Result>;
template <typename Group, typename Result>
using if_sub_group = std::enable_if_t<std::is_same_v<std::decay_t<Group>, sub_group>, Result>;
template <typename Group, typename Result>
using if_shuffles =
    std::enable_if_t<is_group_v<Group> && Group::fence_scope == memory_scope::sub_group, Result>;
} // namespace detail

template <typename Group>
DPCXX_INLINE detail::if_group<Group, void> group_barrier(Group g,
                                                         memory_scope scope = Group::fence_scope) {
  // Each fence works both ways: one work-item may acquire or release on behalf of its group.
  if (scope > Group::fence_scope)
    atomic_fence(memory_order::acq_rel, scope);
  if constexpr (Group::fence_scope == memory_scope::sub_group)
    g.barrier();
  else
    g.barrier(detail::internal_tag());
  if (scope > Group::fence_scope)
    atomic_fence(memory_order::acq_rel, scope);
}

template <typename Group, typename T>
detail::if_group<Group, T> group_broadcast(Group g, T x,
                                           typename Group::linear_id_type source = 0) {
  return detail::broadcast(g, x, source);
}
template <typename Group, typename T>
detail::if_group<Group, T> group_broadcast(Group g, T x, typename Group::id_type source) {
  return detail::broadcast(g, x, detail::linearize(source, g.get_local_range()));
}

template <typename Group, typename T>
detail::if_shuffles<Group, T> select_from_group(Group g, T x, typename Group::id_type source) {
  return g.shuffle(x, source);
}
template <typename Group, typename T>
detail::if_shuffles<Group, T> shift_group_left(Group g, T x,
                                               typename Group::linear_id_type delta = 1) {
  return g.shuffle_down(x, delta);
}
template <typename Group, typename T>
detail::if_shuffles<Group, T> shift_group_right(Group g, T x,
                                                typename Group::linear_id_type delta = 1) {
  return g.shuffle_up(x, delta);
}
template <typename Group, typename T>
detail::if_shuffles<Group, T> permute_group_by_xor(Group g, T x,
                                                   typename Group::linear_id_type mask) {
  return g.shuffle_xor(x, mask);
}

} // namespace sycl
