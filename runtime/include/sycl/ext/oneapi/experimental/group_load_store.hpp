// sycl_ext_oneapi_group_load_store: a group moves a range between memory and its work-items.
#pragma once

#include <sycl/ext/oneapi/properties/properties.hpp>
#include <sycl/group_functions.hpp>
#include <sycl/span.hpp>
#include <sycl/vec.hpp>

#define SYCL_EXT_ONEAPI_GROUP_LOAD_STORE 1

namespace sycl::ext::oneapi::experimental {

/// Blocked: a work-item's elements are neighbours. Striped: those of neighbouring work-items are.
enum class data_placement_enum { blocked, striped };

#define DPCXX_PLACEMENT(name)                                                                      \
  struct name##_key : sycl::detail::property_key {                                                 \
    template <data_placement_enum Placement>                                                       \
    using value_t =                                                                                \
        property_value<name##_key, std::integral_constant<data_placement_enum, Placement>>;        \
  };                                                                                               \
  template <data_placement_enum Placement> inline constexpr name##_key::value_t<Placement> name{};
DPCXX_PLACEMENT(data_placement)
// These two are for sorting.
DPCXX_PLACEMENT(input_data_placement)
DPCXX_PLACEMENT(output_data_placement)
#undef DPCXX_PLACEMENT
inline constexpr data_placement_key::value_t<data_placement_enum::blocked> data_placement_blocked{};
inline constexpr data_placement_key::value_t<data_placement_enum::striped> data_placement_striped{};

// These three only permit optimisations.
struct contiguous_memory_key : sycl::detail::property_key {
  using value_t = property_value<contiguous_memory_key>;
};
inline constexpr contiguous_memory_key::value_t contiguous_memory{};
struct full_group_key : sycl::detail::property_key {
  using value_t = property_value<full_group_key>;
};
inline constexpr full_group_key::value_t full_group{};
struct alignment_key : sycl::detail::property_key {
  template <int Bytes>
  using value_t = property_value<alignment_key, std::integral_constant<int, Bytes>>;
};
template <int Bytes> inline constexpr alignment_key::value_t<Bytes> alignment{};

} // namespace sycl::ext::oneapi::experimental

namespace sycl::detail {

/// Where the caller's element `i` of `count` lies in the group's range.
template <typename Key, typename Properties, typename Group>
std::size_t place_of(const Group &g, std::size_t i, std::size_t count) {
  if constexpr (Properties::template has_property<Key>())
    if (Properties::template get_property<Key>().value ==
        ext::oneapi::experimental::data_placement_enum::striped)
      return i * g.get_local_linear_range() + g.get_local_linear_id();
  return g.get_local_linear_id() * count + i;
}

} // namespace sycl::detail

namespace sycl::ext::oneapi::experimental {

template <typename Group, typename Iterator, typename T, std::size_t N,
          typename Properties = empty_properties_t>
sycl::detail::if_group<Group, void> group_load(Group g, Iterator in, span<T, N> out,
                                               Properties = {}) {
  group_barrier(g);
  for (std::size_t i = 0; i < out.size(); ++i)
    out[i] = in[sycl::detail::place_of<data_placement_key, Properties>(g, i, out.size())];
  group_barrier(g);
}
template <typename Group, typename Iterator, typename T, typename Properties = empty_properties_t>
sycl::detail::if_group<Group, void> group_load(Group g, Iterator in, T &out, Properties list = {}) {
  experimental::group_load(g, in, span<T, 1>(__builtin_addressof(out), 1), list);
}
template <typename Group, typename Iterator, typename T, int N,
          typename Properties = empty_properties_t>
sycl::detail::if_group<Group, void> group_load(Group g, Iterator in, vec<T, N> &out,
                                               Properties list = {}) {
  if constexpr (std::is_same_v<std::decay_t<decltype(in[0])>, vec<T, N>>)
    experimental::group_load(g, in, span<vec<T, N>, 1>(&out, 1), list);
  else
    experimental::group_load(g, in, span<T, N>(&out[0], N), list);
}

template <typename Group, typename T, std::size_t N, typename Iterator,
          typename Properties = empty_properties_t>
sycl::detail::if_group<Group, void> group_store(Group g, const span<T, N> &in, Iterator out,
                                                Properties = {}) {
  group_barrier(g);
  for (std::size_t i = 0; i < in.size(); ++i)
    out[sycl::detail::place_of<data_placement_key, Properties>(g, i, in.size())] = in[i];
  group_barrier(g);
}
template <typename Group, typename T, typename Iterator, typename Properties = empty_properties_t>
sycl::detail::if_group<Group, void> group_store(Group g, const T &in, Iterator out,
                                                Properties list = {}) {
  experimental::group_store(g, span<const T, 1>(__builtin_addressof(in), 1), out, list);
}
template <typename Group, typename T, int N, typename Iterator,
          typename Properties = empty_properties_t>
sycl::detail::if_group<Group, void> group_store(Group g, const vec<T, N> &in, Iterator out,
                                                Properties list = {}) {
  if constexpr (std::is_same_v<std::decay_t<decltype(out[0])>, vec<T, N>>)
    experimental::group_store(g, span<const vec<T, N>, 1>(&in, 1), out, list);
  else
    experimental::group_store(g, span<const T, N>(&in[0], N), out, list);
}

} // namespace sycl::ext::oneapi::experimental
