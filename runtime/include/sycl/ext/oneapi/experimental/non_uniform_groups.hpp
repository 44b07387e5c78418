// sycl_ext_oneapi_non_uniform_groups: parts of a sub-group that work in diverged control flow.
#pragma once

#include <sycl/aspect.hpp>
#include <sycl/group_functions.hpp>

#define SYCL_EXT_ONEAPI_NON_UNIFORM_GROUPS 1

#define DPCXX_REQUIRE(name) DPCXX_ON_DEVICE(__dpcxx_require_aspect(unsigned(aspect::name)))

namespace sycl::ext::oneapi::experimental {

template <int Dimensions> class root_group;

template <typename Parent> struct ballot_group : sycl::detail::lane_set<0> {
  using lane_set::lane_set;
};
template <std::size_t Size, typename Parent>
struct fixed_size_group : sycl::detail::lane_set<Size> {
  using sycl::detail::lane_set<Size>::lane_set;
};
template <typename Parent> struct tangle_group : sycl::detail::lane_set<0> {
  using lane_set::lane_set;
};
struct opportunistic_group : sycl::detail::lane_set<0> {
  using lane_set::lane_set;
};

template <typename Group>
sycl::detail::if_sub_group<Group, ballot_group<Group>> get_ballot_group(Group, bool predicate) {
  DPCXX_REQUIRE(ext_oneapi_ballot_group);
  const uint64_t ayes = sycl::detail::ballot(predicate), noes = sycl::detail::ballot(!predicate);
  return {sycl::detail::internal_tag(), predicate ? ayes : noes, predicate, 2};
}

template <std::size_t Size, typename Group>
sycl::detail::if_sub_group<Group, fixed_size_group<Size, Group>> get_fixed_size_group(Group g) {
  static_assert(Size != 0 && Size <= 64 && (Size & (Size - 1)) == 0,
                "the size must be a power of two");
  DPCXX_REQUIRE(ext_oneapi_fixed_size_group);
  const uint32_t index = g.get_local_linear_id() / Size;
  return {sycl::detail::internal_tag(), ~uint64_t(0) >> (64 - Size) << index * Size, index,
          uint32_t(g.get_local_linear_range() / Size)};
}

template <typename Group>
sycl::detail::if_sub_group<Group, tangle_group<Group>> get_tangle_group(Group) {
  DPCXX_REQUIRE(ext_oneapi_tangle_group);
  return {sycl::detail::internal_tag(), sycl::detail::ballot(true)};
}

namespace this_kernel {
template <typename Result = opportunistic_group> Result get_opportunistic_group() {
  DPCXX_REQUIRE(ext_oneapi_opportunistic_group);
#ifdef __SYCL_DEVICE_ONLY__
  if (__dpcxx_target_has_independent_sub_groups()) {
    const uint32_t first = __dpcxx_warp_lane() - __dpcxx_sub_group_local_id();
    const uint64_t own = ~uint64_t(0) >> (64 - __dpcxx_sub_group_max_size());
    return {sycl::detail::internal_tag(), __dpcxx_warp_active() >> first & own};
  }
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
struct is_group<ext::oneapi::experimental::ballot_group<Parent>> : std::true_type {};
template <std::size_t Size, typename Parent>
struct is_group<ext::oneapi::experimental::fixed_size_group<Size, Parent>> : std::true_type {};
template <typename Parent>
struct is_group<ext::oneapi::experimental::tangle_group<Parent>> : std::true_type {};
template <> struct is_group<ext::oneapi::experimental::opportunistic_group> : std::true_type {};
} // namespace sycl
