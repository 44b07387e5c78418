// What all kinds of accessors share: subscripts, sizes and iterators.
#pragma once

#include <sycl/detail/accessor_handle.hpp>
#include <sycl/detail/accessor_iterator.hpp>
#include <sycl/item.hpp>
#include <sycl/multi_ptr.hpp>
#include <sycl/properties.hpp>

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <type_traits>

namespace sycl {

template <typename T, access::address_space Space> class atomic;

namespace detail {

/// Stands for a type in members that exist only for other template arguments.
template <int> struct unavailable {
  unavailable() = delete;
  explicit unavailable(internal_tag);
};

/// Where a row starts, in a buffer of `size` elements.
template <typename T> DPCXX_INLINE T *row_at(T *first, std::size_t offset, std::size_t size) {
  return first + DPCXX_DEVICE_OR_HOST(__dpcxx_row_offset(offset, size), offset);
}

/// An accessor with one subscript yet to come.
template <typename T, typename Reference> class row_subscript {
public:
  DPCXX_INLINE explicit row_subscript(T *row) : m_row(row) {}

  DPCXX_INLINE Reference operator[](std::size_t index) const {
    if constexpr (std::is_reference_v<Reference>)
      return m_row[index];
    else
      return atomic_at(static_cast<Reference *>(nullptr), m_row + index);
  }

private:
  template <access::address_space Space>
  static atomic<T, Space> atomic_at(atomic<T, Space> *, T *element) {
    return atomic<T, Space>(multi_ptr<T, Space>(element));
  }

  T *m_row;
};

/// An accessor with two subscripts yet to come.
template <typename T, typename Reference> class plane_subscript {
public:
  DPCXX_INLINE plane_subscript(T *first, std::size_t first_row, std::size_t width, std::size_t size)
      : m_first(first), m_first_row(first_row), m_width(width), m_size(size) {}

  DPCXX_INLINE row_subscript<T, Reference> operator[](std::size_t index) const {
    return row_subscript<T, Reference>(
        detail::row_at(m_first, (m_first_row + index) * m_width, m_size));
  }

private:
  T *m_first;
  std::size_t m_first_row, m_width, m_size;
};

/// `T` is const for read-only accessors. `Atomic` is the deprecated `access_mode::atomic`.
template <typename T, int Dimensions, access::address_space Space, bool Atomic = false>
class accessor_base : public accessor_handle {
protected:
  /// A zero-dimensional accessor is laid out as one of a single element.
  static constexpr int rank = Dimensions == 0 ? 1 : Dimensions;
  static constexpr bool is_local = Space == addrspace_local;
  using element = std::conditional_t<Atomic, atomic<T, Space>, T &>;
  using assigned = std::conditional_t<Dimensions == 0 && !std::is_const_v<T>, T, unavailable<0>>;
  template <typename U>
  using iterator_of = std::conditional_t<is_local, U *, accessor_iterator<U, rank>>;

public:
  using value_type = T;
  using reference = T &;
  using const_reference = const T &;
  using iterator = iterator_of<T>;
  using const_iterator = iterator_of<const T>;
  using reverse_iterator = std::reverse_iterator<iterator>;
  using const_reverse_iterator = std::reverse_iterator<const_iterator>;
  using difference_type = std::ptrdiff_t;
  using size_type = std::size_t;

  size_type size() const noexcept { return m_range.size(); }
  size_type byte_size() const noexcept { return size() * sizeof(T); }
  size_type max_size() const noexcept { return PTRDIFF_MAX / sizeof(T); }
  bool empty() const noexcept { return size() == 0; }
  size_type get_count() const noexcept { return size(); }
  size_type get_size() const noexcept { return byte_size(); }
  range<rank> get_range() const { return m_range; }

  DPCXX_INLINE element operator[](id<rank> index) const {
    if constexpr (rank == 3)
      return (*this)[index[0]][index[1]][index[2]];
    else if constexpr (rank == 2)
      return (*this)[index[0]][index[1]];
    else if constexpr (Atomic)
      return row_subscript<T, element>(first())[index[0]];
    else
      return first()[index[0]];
  }
  /// An item converts both to an id and to a number.
  template <bool WithOffset>
  DPCXX_INLINE element operator[](const item<rank, WithOffset> &position) const {
    return (*this)[position.get_id()];
  }
  DPCXX_INLINE decltype(auto) operator[](std::size_t index) const {
    if constexpr (rank == 3)
      return plane_subscript<T, element>(first(), index * m_extent[1], m_extent[2], m_whole_size);
    else if constexpr (rank == 2)
      return row_subscript<T, element>(detail::row_at(first(), index * m_extent[1], m_whole_size));
    else if constexpr (Atomic)
      return (*this)[id<1>(index)];
    else
      return first()[index];
  }

  operator std::conditional_t<Dimensions == 0, element, unavailable<1>>() const {
    return (*this)[std::size_t(0)];
  }

  iterator begin() const noexcept { return iterator_at(0); }
  iterator end() const noexcept { return iterator_at(size()); }
  const_iterator cbegin() const noexcept { return begin(); }
  const_iterator cend() const noexcept { return end(); }
  reverse_iterator rbegin() const noexcept { return reverse_iterator(end()); }
  reverse_iterator rend() const noexcept { return reverse_iterator(begin()); }
  const_reverse_iterator crbegin() const noexcept { return const_reverse_iterator(cend()); }
  const_reverse_iterator crend() const noexcept { return const_reverse_iterator(cbegin()); }

  template <typename Property> bool has_property() const noexcept {
    return std::is_same_v<Property, property::no_init> && status() && status()->no_init;
  }
  template <typename Property> Property get_property() const {
    return (has_property<Property>() ? property_list(no_init) : property_list())
        .template get_property<Property>();
  }

protected:
  accessor_base() = default;
  accessor_base(const range<rank> &extent, const range<rank> &box, const id<rank> &offset)
      : m_extent(extent), m_range(box), m_offset(offset), m_whole_size(extent.size()) {}
  template <typename U>
  explicit accessor_base(const accessor_base<U, Dimensions, Space, Atomic> &other)
      : accessor_handle(other), m_extent(other.m_extent), m_range(other.m_range),
        m_offset(other.m_offset), m_whole_size(other.m_whole_size) {}

  /// The first element in the accessor's range.
  DPCXX_INLINE T *first() const noexcept {
    if constexpr (is_local && alignof(T) > local_memory_alignment) {
      char *const start = static_cast<char *>(local_memory());
      return reinterpret_cast<T *>(start +
                                   (0 - reinterpret_cast<std::uintptr_t>(start)) % alignof(T));
    } else {
      return static_cast<T *>(is_local ? local_memory() : global_memory());
    }
  }
  /// Unlike `first`, also for an accessor that has no buffer.
  T *first_or_null() const noexcept {
    return DPCXX_DEVICE_OR_HOST(first(), m_word ? first() : nullptr);
  }
  /// The first element of the whole buffer.
  T *origin() const noexcept { return first_or_null() - detail::linearize(m_offset, m_extent); }

  range<rank> m_extent, m_range;
  id<rank> m_offset;
  /// That of `m_extent`, which a kernel can then check in one step.
  std::size_t m_whole_size = 0;

private:
  template <typename, int, access::address_space, bool> friend class accessor_base;

  iterator iterator_at(std::size_t position) const noexcept {
    if constexpr (std::is_pointer_v<iterator>)
      return first_or_null() + position;
    else
      return {first_or_null(), m_range, m_extent, static_cast<difference_type>(position)};
  }
};

} // namespace detail
} // namespace sycl

/// The members of each accessor that name its own class.
#define DPCXX_ACCESSOR_MEMBERS(Self)                                                               \
  void swap(Self &other) {                                                                         \
    const Self old = *this;                                                                        \
    *this = other;                                                                                 \
    other = old;                                                                                   \
  }                                                                                                \
  const Self &operator=(const typename base::assigned &value) const {                              \
    *this->first() = value;                                                                        \
    return *this;                                                                                  \
  }                                                                                                \
  const Self &operator=(typename base::assigned &&value) const {                                   \
    *this->first() = std::move(value);                                                             \
    return *this;                                                                                  \
  }
