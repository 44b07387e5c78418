// sycl_ext_oneapi_non_uniform_groups and sycl_ext_oneapi_tangle: parts of a sub-group that work in
// diverged control flow.
#pragma once

#include <sycl/aspect.hpp>
#include <sycl/group_functions.hpp>

#define SYCL_EXT_ONEAPI_NON_UNIFORM_GROUPS 1
#define SYCL_EXT_ONEAPI_TANGLE 1

#define DPCXX_REQUIRE(name) DPCXX_ON_DEVICE(__dpcxx_require_aspect(unsigned(aspect::name)))

namespace sycl::ext::oneapi::experimental {

template <int Dimensions> class root_group;

template <typename Parent> struct fragment : sycl::detail::lane_set<0> {
  using lane_set::lane_set;
};
template <std::size_t Size, typename Parent> struct chunk : sycl::detail::lane_set<Size> {
  using sycl::detail::lane_set<Size>::lane_set;
};
template <typename Parent> struct tangle : sycl::detail::lane_set<0> {
  using lane_set::lane_set;
};

// The extension's earlier names. Programs tell the last from a `ballot_group` by its type.
template <typename Parent> using ballot_group = fragment<Parent>;
template <std::size_t Size, typename Parent> using fixed_size_group = chunk<Size, Parent>;
template <typename Parent> using tangle_group = tangle<Parent>;
struct opportunistic_group : fragment<sycl::sub_group> {
  using fragment::fragment;
};

template <typename Parent>
std::enable_if_t<std::is_same_v<Parent, sycl::sub_group> ||
                     std::is_base_of_v<sycl::detail::lane_set<0>, Parent>,
                 fragment<std::conditional_t<std::is_same_v<Parent, opportunistic_group>,
                                             fragment<sycl::sub_group>, Parent>>>
binary_partition(Parent parent, bool predicate) {
  DPCXX_REQUIRE(ext_oneapi_fragment);
  const uint64_t ayes = sycl::detail::ballot(parent, predicate),
                 noes = sycl::detail::ballot(parent, !predicate);
  return {sycl::detail::internal_tag(), predicate ? ayes : noes, predicate, 2};
}
template <typename Group>
sycl::detail::if_sub_group<Group, fragment<Group>> get_ballot_group(Group g, bool predicate) {
  return experimental::binary_partition(g, predicate);
}

template <std::size_t Size, typename Group>
sycl::detail::if_sub_group<Group, chunk<Size, Group>> get_fixed_size_group(Group g) {
  DPCXX_REQUIRE(ext_oneapi_chunk);
  return sycl::detail::own_chunk<chunk<Size, Group>, Size>(g);
}
template <std::size_t Size, typename Group>
sycl::detail::if_sub_group<Group, chunk<Size, Group>> chunked_partition(Group parent) {
  parent.barrier();
  return experimental::get_fixed_size_group<Size>(parent);
}
template <std::size_t Size, std::size_t ParentSize, typename Outer>
chunk<Size, chunk<ParentSize, Outer>> chunked_partition(chunk<ParentSize, Outer> parent) {
  static_assert(Size <= ParentSize, "a chunk cannot be larger than its parent");
  parent.barrier();
  return sycl::detail::own_chunk<chunk<Size, chunk<ParentSize, Outer>>, Size>(parent);
}

template <typename Group> sycl::detail::if_sub_group<Group, tangle<Group>> entangle(Group) {
  DPCXX_REQUIRE(ext_oneapi_tangle);
#ifdef __SYCL_DEVICE_ONLY__
  if (__dpcxx_target_has_independent_sub_groups()) {
    const tangle<Group> all(sycl::detail::internal_tag(),
                            sycl::detail::in_own_sub_group(__dpcxx_warp_tangle()));
    all.barrier();
    return all;
  }
#endif
  return {sycl::detail::internal_tag(), sycl::detail::ballot(true)};
}
template <typename Group>
sycl::detail::if_sub_group<Group, tangle<Group>> get_tangle_group(Group g) {
  return experimental::entangle(g);
}

namespace this_kernel {
template <typename Result = opportunistic_group> Result get_opportunistic_group() {
  DPCXX_REQUIRE(ext_oneapi_opportunistic_group);
#ifdef __SYCL_DEVICE_ONLY__
  if (__dpcxx_target_has_independent_sub_groups())
    return {sycl::detail::internal_tag(), sycl::detail::in_own_sub_group(__dpcxx_warp_active())};
#endif
  return {sycl::detail::internal_tag(), sycl::detail::ballot(true)};
}
} // namespace this_kernel

template <typename T> struct is_fixed_topology_group : std::false_type {};
template <int Dimensions>
struct is_fixed_topology_group<root_group<Dimensions>> : std::true_type {};
template <int Dimensions> struct is_fixed_topology_group<group<Dimensions>> : std::true_type {};
template <> struct is_fixed_topology_group<sycl::sub_group> : std::true_type {};
template <typename T>
inline constexpr bool is_fixed_topology_group_v = is_fixed_topology_group<T>::value;

template <typename T>
struct is_user_constructed_group
    : std::bool_constant<is_group_v<T> && !is_fixed_topology_group_v<T>> {};
template <typename T>
inline constexpr bool is_user_constructed_group_v = is_user_constructed_group<T>::value;

} // namespace sycl::ext::oneapi::experimental

#undef DPCXX_REQUIRE

namespace sycl {
template <typename Parent>
struct is_group<ext::oneapi::experimental::fragment<Parent>> : std::true_type {};
template <std::size_t Size, typename Parent>
struct is_group<ext::oneapi::experimental::chunk<Size, Parent>> : std::true_type {};
template <typename Parent>
struct is_group<ext::oneapi::experimental::tangle<Parent>> : std::true_type {};
template <> struct is_group<ext::oneapi::experimental::opportunistic_group> : std::true_type {};
} // namespace sycl
