// sycl_ext_oneapi_group_sort. Each function takes a group and a sorter, or a group with scratch
// memory and an optional comparison.
#pragma once

#include <sycl/ext/oneapi/experimental/group_helpers_sorters.hpp>

#define SYCL_EXT_ONEAPI_GROUP_SORT 2

namespace sycl::detail {
template <typename T> struct single_element {
  using type = T;
};
template <typename T, std::size_t N> struct single_element<span<T, N>> {};
template <typename T> using unless_span = typename single_element<T>::type;
} // namespace sycl::detail

namespace sycl::ext::oneapi::experimental {

template <typename Group, typename Ptr, typename Sorter>
sycl::detail::if_group<Group, void> joint_sort(Group g, Ptr first, Ptr last, Sorter sorter) {
  sorter(g, first, last);
}
template <typename Group, std::size_t Extent, typename Ptr, typename Compare = std::less<>>
void joint_sort(group_with_scratchpad<Group, Extent> helper, Ptr first, Ptr last,
                Compare comp = {}) {
  default_sorters::joint_sorter<Compare>(helper.get_memory(), comp)(helper.get_group(), first,
                                                                    last);
}

template <typename Group, typename T, typename Sorter>
sycl::detail::if_group<Group, sycl::detail::unless_span<T>> sort_over_group(Group g, T value,
                                                                            Sorter sorter) {
  return sorter(g, value);
}
template <typename Group, typename T, std::size_t N, typename Sorter,
          typename Properties = empty_properties_t>
sycl::detail::if_group<Group, void> sort_over_group(Group g, span<T, N> values, Sorter sorter,
                                                    Properties list = {}) {
  sorter(g, values, list);
}
template <typename Group, std::size_t Extent, typename T, typename Compare = std::less<>>
sycl::detail::unless_span<T> sort_over_group(group_with_scratchpad<Group, Extent> helper, T value,
                                             Compare comp = {}) {
  return default_sorters::group_sorter<T, Compare>(helper.get_memory(), comp)(helper.get_group(),
                                                                              value);
}
template <typename Group, std::size_t Extent, typename T, std::size_t N,
          typename Compare = std::less<>, typename Properties = empty_properties_t>
void sort_over_group(group_with_scratchpad<Group, Extent> helper, span<T, N> values,
                     Compare comp = {}, Properties list = {}) {
  if constexpr (is_property_list_v<Compare>)
    experimental::sort_over_group(helper, values, std::less<>(), comp);
  else
    default_sorters::group_sorter<T, Compare, N>(helper.get_memory(), comp)(helper.get_group(),
                                                                            values, list);
}

template <typename Group, typename Key, typename Value, typename Sorter>
sycl::detail::if_group<Group, std::tuple<sycl::detail::unless_span<Key>, Value>>
sort_key_value_over_group(Group g, Key key, Value value, Sorter sorter) {
  return sorter(g, key, value);
}
template <typename Group, typename Key, typename Value, std::size_t N, typename Sorter,
          typename Properties = empty_properties_t>
sycl::detail::if_group<Group, void> sort_key_value_over_group(Group g, span<Key, N> keys,
                                                              span<Value, N> values, Sorter sorter,
                                                              Properties list = {}) {
  sorter(g, keys, values, list);
}
template <typename Group, std::size_t Extent, typename Key, typename Value,
          typename Compare = std::less<>>
std::tuple<sycl::detail::unless_span<Key>, Value>
sort_key_value_over_group(group_with_scratchpad<Group, Extent> helper, Key key, Value value,
                          Compare comp = {}) {
  return default_sorters::group_key_value_sorter<Key, Value, Compare>(helper.get_memory(), comp)(
      helper.get_group(), key, value);
}
template <typename Group, std::size_t Extent, typename Key, typename Value, std::size_t N,
          typename Compare = std::less<>, typename Properties = empty_properties_t>
void sort_key_value_over_group(group_with_scratchpad<Group, Extent> helper, span<Key, N> keys,
                               span<Value, N> values, Compare comp = {}, Properties list = {}) {
  if constexpr (is_property_list_v<Compare>)
    experimental::sort_key_value_over_group(helper, keys, values, std::less<>(), comp);
  else
    default_sorters::group_key_value_sorter<Key, Value, Compare, N>(helper.get_memory(), comp)(
        helper.get_group(), keys, values, list);
}

} // namespace sycl::ext::oneapi::experimental
