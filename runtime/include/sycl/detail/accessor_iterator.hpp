#pragma once

#include <sycl/range.hpp>

#include <cstddef>
#include <iterator>
#include <type_traits>

namespace sycl::detail {

/// Walks a box of `range` elements inside an array of `extent`, in linear order.
template <typename T, int Dimensions> class accessor_iterator {
public:
  using iterator_category = std::random_access_iterator_tag;
  using value_type = std::remove_const_t<T>;
  using difference_type = std::ptrdiff_t;
  using pointer = T *;
  using reference = T &;

  accessor_iterator() = default;
  accessor_iterator(T *first, const range<Dimensions> &box, const range<Dimensions> &extent,
                    difference_type position)
      : m_first(first), m_box(box), m_extent(extent), m_position(position) {}
  template <typename U, std::enable_if_t<std::is_same_v<const U, T>, int> = 0>
  accessor_iterator(const accessor_iterator<U, Dimensions> &other)
      : accessor_iterator(other.m_first, other.m_box, other.m_extent, other.m_position) {}

  reference operator[](difference_type distance) const {
    auto rest = static_cast<std::size_t>(m_position + distance);
    if (Dimensions == 1 || m_box == m_extent)
      return m_first[rest];
    std::size_t index = 0, pitch = 1;
    for (int d = Dimensions - 1; d > 0; --d) {
      index += rest % m_box[d] * pitch;
      rest /= m_box[d];
      pitch *= m_extent[d];
    }
    return m_first[index + rest * pitch];
  }
  reference operator*() const { return (*this)[0]; }
  pointer operator->() const { return __builtin_addressof(**this); }

  accessor_iterator &operator+=(difference_type distance) {
    m_position += distance;
    return *this;
  }
  accessor_iterator &operator-=(difference_type distance) { return *this += -distance; }
  accessor_iterator &operator++() { return *this += 1; }
  accessor_iterator &operator--() { return *this -= 1; }
  accessor_iterator operator++(int) { return ++*this - 1; }
  accessor_iterator operator--(int) { return --*this + 1; }

  friend accessor_iterator operator+(accessor_iterator a, difference_type n) { return a += n; }
  friend accessor_iterator operator+(difference_type n, accessor_iterator a) { return a += n; }
  friend accessor_iterator operator-(accessor_iterator a, difference_type n) { return a -= n; }
  friend difference_type operator-(const accessor_iterator &a, const accessor_iterator &b) {
    return a.m_position - b.m_position;
  }

  friend bool operator==(const accessor_iterator &a, const accessor_iterator &b) {
    return a - b == 0;
  }
  friend bool operator!=(const accessor_iterator &a, const accessor_iterator &b) {
    return a - b != 0;
  }
  friend bool operator<(const accessor_iterator &a, const accessor_iterator &b) {
    return a - b < 0;
  }
  friend bool operator>(const accessor_iterator &a, const accessor_iterator &b) {
    return a - b > 0;
  }
  friend bool operator<=(const accessor_iterator &a, const accessor_iterator &b) {
    return a - b <= 0;
  }
  friend bool operator>=(const accessor_iterator &a, const accessor_iterator &b) {
    return a - b >= 0;
  }

private:
  template <typename, int> friend class accessor_iterator;

  T *m_first = nullptr;
  range<Dimensions> m_box, m_extent;
  difference_type m_position = 0;
};

} // namespace sycl::detail
