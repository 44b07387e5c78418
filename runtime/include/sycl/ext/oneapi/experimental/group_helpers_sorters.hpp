// The sorters of sycl_ext_oneapi_group_sort. All are one stable merge sort, to which a radix sorter
// gives the order of its keys' bits.
#pragma once

#include <sycl/detail/merge_sort.hpp>
#include <sycl/half.hpp>

#include <bitset>
#include <functional>
#include <tuple>

namespace sycl::ext::oneapi::experimental {

using group_algorithm_data_placement = data_placement_enum;
enum class sorting_order { ascending, descending };

template <typename Group, std::size_t Extent> class group_with_scratchpad {
public:
  group_with_scratchpad(Group g, span<std::byte, Extent> scratch)
      : m_group(g), m_scratch(scratch) {}
  Group get_group() const { return m_group; }
  span<std::byte, Extent> get_memory() const { return m_scratch; }

private:
  Group m_group;
  span<std::byte, Extent> m_scratch;
};

namespace default_sorters {

template <typename Compare = std::less<>> class joint_sorter {
public:
  template <std::size_t Extent>
  joint_sorter(span<std::byte, Extent> scratch, Compare comp = {})
      : m_scratch(scratch.data()), m_comp(comp) {}

  template <typename Group, typename Ptr> void operator()(Group g, Ptr first, Ptr last) {
    using T = typename std::iterator_traits<Ptr>::value_type;
    sycl::detail::merge_sort(g, first, static_cast<std::size_t>(last - first),
                             sycl::detail::scratch_as<T>(m_scratch), m_comp);
  }
  template <typename T>
  static constexpr std::size_t memory_required(memory_scope, std::size_t size) {
    return sycl::detail::scratch_size<T>(size);
  }

private:
  std::byte *m_scratch;
  Compare m_comp;
};

template <typename T, typename Compare = std::less<>, std::size_t ElementsPerWorkItem = 1>
class group_sorter {
public:
  template <std::size_t Extent>
  group_sorter(span<std::byte, Extent> scratch, Compare comp = {})
      : m_scratch(scratch.data()), m_comp(comp) {}

  template <typename Group> T operator()(Group g, T value) {
    sort<empty_properties_t>(g, &value, 1);
    return value;
  }
  template <typename Group, typename Properties>
  void operator()(Group g, span<T, ElementsPerWorkItem> values, Properties) {
    sort<Properties>(g, values.data(), ElementsPerWorkItem);
  }
  static constexpr std::size_t memory_required(memory_scope, std::size_t group_size) {
    return sycl::detail::scratch_size<T>(2 * group_size * ElementsPerWorkItem);
  }

private:
  template <typename Properties, typename Group> void sort(Group g, T *values, std::size_t count) {
    sycl::detail::sort_private<T, Properties>(
        g, m_scratch, count, m_comp, [&](std::size_t i) { return values[i]; },
        [&](std::size_t i, const T &sorted) { values[i] = sorted; });
  }

  std::byte *m_scratch;
  Compare m_comp;
};

template <typename Key, typename Value, typename Compare = std::less<>,
          std::size_t ElementsPerWorkItem = 1>
class group_key_value_sorter {
public:
  template <std::size_t Extent>
  group_key_value_sorter(span<std::byte, Extent> scratch, Compare comp = {})
      : m_scratch(scratch.data()), m_comp(comp) {}

  template <typename Group> std::tuple<Key, Value> operator()(Group g, Key key, Value value) {
    sort<empty_properties_t>(g, &key, &value, 1);
    return {key, value};
  }
  template <typename Group, typename Properties>
  void operator()(Group g, span<Key, ElementsPerWorkItem> keys,
                  span<Value, ElementsPerWorkItem> values, Properties) {
    sort<Properties>(g, keys.data(), values.data(), ElementsPerWorkItem);
  }
  static constexpr std::size_t memory_required(memory_scope, std::size_t group_size) {
    return sycl::detail::scratch_size<entry>(2 * group_size * ElementsPerWorkItem);
  }

private:
  struct entry {
    Key key;
    Value value;
  };

  template <typename Properties, typename Group>
  void sort(Group g, Key *keys, Value *values, std::size_t count) {
    sycl::detail::sort_private<entry, Properties>(
        g, m_scratch, count, [&](const entry &a, const entry &b) { return m_comp(a.key, b.key); },
        [&](std::size_t i) { return entry{keys[i], values[i]}; },
        [&](std::size_t i, const entry &sorted) {
          keys[i] = sorted.key;
          values[i] = sorted.value;
        });
  }

  std::byte *m_scratch;
  Compare m_comp;
};

} // namespace default_sorters
} // namespace sycl::ext::oneapi::experimental

namespace sycl::detail {

/// Compares the bits in `mask` of an unsigned number that is ordered as the key is.
template <typename Key, ext::oneapi::experimental::sorting_order Order> struct radix_order {
  static constexpr std::size_t width = 8 * sizeof(Key);
  using mask_type = std::bitset<width>;

  static uint64_t bits_of(const Key &key) {
    constexpr uint64_t sign = uint64_t(1) << (width - 1);
    uint64_t bits = 0;
    __builtin_memcpy(&bits, &key, sizeof key);
    if constexpr (std::is_integral_v<Key>)
      return std::is_signed_v<Key> ? bits ^ sign : bits;
    else
      return bits > sign ? bits ^ (2 * sign - 1) : bits | sign;
  }
  bool operator()(const Key &a, const Key &b) const {
    const uint64_t x = bits_of(a) & mask, y = bits_of(b) & mask;
    return Order == ext::oneapi::experimental::sorting_order::ascending ? x < y : y < x;
  }

  uint64_t mask;
};

} // namespace sycl::detail

namespace sycl::ext::oneapi::experimental::radix_sorters {

#define DPCXX_RADIX_CONSTRUCTOR(name)                                                              \
  template <std::size_t Extent>                                                                    \
  name(span<std::byte, Extent> scratch, std::bitset<8 * sizeof(Key)> mask = ~0ULL)                 \
      : name::base(scratch, {mask.to_ullong()}) {}

template <typename Key, sorting_order Order = sorting_order::ascending, unsigned BitsPerPass = 4>
struct joint_sorter : default_sorters::joint_sorter<sycl::detail::radix_order<Key, Order>> {
  using base = default_sorters::joint_sorter<sycl::detail::radix_order<Key, Order>>;
  DPCXX_RADIX_CONSTRUCTOR(joint_sorter)
  static constexpr std::size_t memory_required(memory_scope scope, std::size_t size) {
    return base::template memory_required<Key>(scope, size);
  }
};

template <typename Key, sorting_order Order = sorting_order::ascending,
          std::size_t ElementsPerWorkItem = 1, unsigned BitsPerPass = 4>
struct group_sorter : default_sorters::group_sorter<Key, sycl::detail::radix_order<Key, Order>,
                                                    ElementsPerWorkItem> {
  using base = default_sorters::group_sorter<Key, sycl::detail::radix_order<Key, Order>,
                                             ElementsPerWorkItem>;
  DPCXX_RADIX_CONSTRUCTOR(group_sorter)
};

template <typename Key, typename Value, sorting_order Order = sorting_order::ascending,
          std::size_t ElementsPerWorkItem = 1, unsigned BitsPerPass = 4>
struct group_key_value_sorter
    : default_sorters::group_key_value_sorter<Key, Value, sycl::detail::radix_order<Key, Order>,
                                              ElementsPerWorkItem> {
  using base =
      default_sorters::group_key_value_sorter<Key, Value, sycl::detail::radix_order<Key, Order>,
                                              ElementsPerWorkItem>;
  DPCXX_RADIX_CONSTRUCTOR(group_key_value_sorter)
};

#undef DPCXX_RADIX_CONSTRUCTOR

} // namespace sycl::ext::oneapi::experimental::radix_sorters
