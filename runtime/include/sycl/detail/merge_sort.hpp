// A group's stable sort. Each pass merges runs in pairs, from one array into the other. An
// element's new place is its place in its own run plus the number of elements of the other run that
// go before it, which a binary search finds. So work-items need each other only between the passes.
#pragma once

#include <sycl/ext/oneapi/experimental/group_load_store.hpp>

#include <cstddef>
#include <iterator>
#include <new>

namespace sycl::detail {

template <typename Group, typename From, typename To, typename Compare>
void merge_runs(Group g, From from, To to, std::size_t size, std::size_t run, Compare &comp) {
  for (std::size_t i = g.get_local_linear_id(); i < size; i += g.get_local_linear_range()) {
    const std::size_t own = i & ~(run - 1), other = own ^ run;
    const bool is_left = own < other;
    std::size_t before = 0, limit = other >= size ? 0 : size - other < run ? size - other : run;
    while (before < limit) {
      const std::size_t middle = (before + limit) / 2;
      // Of equal elements, those of the left run stay in front.
      if (is_left ? comp(from[other + middle], from[i]) : !comp(from[i], from[other + middle]))
        before = middle + 1;
      else
        limit = middle;
    }
    to[(is_left ? own : other) + (i - own) + before] = from[i];
  }
  group_barrier(g);
}

template <typename Group, typename Iterator, typename T, typename Compare>
void merge_sort(Group g, Iterator first, std::size_t size, T *spare, Compare comp) {
  group_barrier(g);
  // A pass beyond the last one only copies.
  for (std::size_t run = 1; run < size; run *= 4) {
    detail::merge_runs(g, first, spare, size, run, comp);
    detail::merge_runs(g, spare, first, size, 2 * run, comp);
  }
}

template <typename T> constexpr std::size_t scratch_size(std::size_t count) {
  return count * sizeof(T) + alignof(T);
}
template <typename T> T *scratch_as(std::byte *memory) {
  return reinterpret_cast<T *>(memory +
                               (-reinterpret_cast<std::uintptr_t>(memory) & (alignof(T) - 1)));
}

/// Sorts `count` elements of each work-item. `get(i)` gives one, and `put(i, element)` takes it.
template <typename T, typename Properties, typename Group, typename Compare, typename Get,
          typename Put>
void sort_private(Group g, std::byte *scratch, std::size_t count, Compare comp, Get get, Put put) {
  namespace keys = ext::oneapi::experimental;
  T *const all = detail::scratch_as<T>(scratch);
  const std::size_t size = count * g.get_local_linear_range();
  group_barrier(g);
  for (std::size_t i = 0; i < count; ++i)
    all[place_of<keys::input_data_placement_key, Properties>(g, i, count)] = get(i);
  detail::merge_sort(g, all, size, all + size, comp);
  for (std::size_t i = 0; i < count; ++i)
    put(i, all[place_of<keys::output_data_placement_key, Properties>(g, i, count)]);
  group_barrier(g);
}

} // namespace sycl::detail
