#pragma once

#include <sycl/range.hpp>

namespace sycl {

template <int Dimensions = 1, bool WithOffset = true> class item;

template <int Dimensions = 1> class id : public detail::coordinates<id<Dimensions>, Dimensions> {
  using base = detail::coordinates<id, Dimensions>;
  template <typename T>
  using if_comparable = std::enable_if_t<Dimensions == 1, detail::if_index<T>>;

public:
  constexpr id() noexcept : base() {}
  template <int N = Dimensions, std::enable_if_t<N == 1, int> = 0>
  constexpr id(size_t dim0) noexcept : base(dim0) {}
  template <int N = Dimensions, std::enable_if_t<N == 2, int> = 0>
  constexpr id(size_t dim0, size_t dim1) noexcept : base(dim0, dim1) {}
  template <int N = Dimensions, std::enable_if_t<N == 3, int> = 0>
  constexpr id(size_t dim0, size_t dim1, size_t dim2) noexcept : base(dim0, dim1, dim2) {}
  constexpr id(const range<Dimensions> &extent) noexcept : base() {
    for (int d = 0; d < Dimensions; ++d)
      this->m_values[d] = extent[d];
  }
  template <bool WithOffset>
  constexpr id(const item<Dimensions, WithOffset> &position) noexcept : id(position.get_id()) {}

  constexpr operator detail::size_if_one_dimensional<Dimensions>() const noexcept {
    return detail::size_if_one_dimensional<Dimensions>(this->m_values[0]);
  }

  // Without these, comparing with a number is ambiguous: either side converts to the other.
  template <typename T, if_comparable<T> = 0>
  friend constexpr bool operator==(const id &a, const T &b) noexcept {
    return a[0] == static_cast<size_t>(b);
  }
  template <typename T, if_comparable<T> = 0>
  friend constexpr bool operator==(const T &a, const id &b) noexcept {
    return static_cast<size_t>(a) == b[0];
  }
  template <typename T, if_comparable<T> = 0>
  friend constexpr bool operator!=(const id &a, const T &b) noexcept {
    return !(a == b);
  }
  template <typename T, if_comparable<T> = 0>
  friend constexpr bool operator!=(const T &a, const id &b) noexcept {
    return !(a == b);
  }
};

id(size_t) -> id<1>;
id(size_t, size_t) -> id<2>;
id(size_t, size_t, size_t) -> id<3>;

namespace detail {

/// The position of `index` in `extent`, counting the last dimension fastest.
template <int Dimensions>
constexpr size_t linearize(const id<Dimensions> &index, const range<Dimensions> &extent) noexcept {
  if constexpr (Dimensions == 1)
    return index[0];
  else if constexpr (Dimensions == 2)
    return index[0] * extent[1] + index[1];
  else
    return (index[0] * extent[1] + index[1]) * extent[2] + index[2];
}

/// Calls `visit` with each id of `extent`, in linear order.
template <int Dimensions, typename Visitor>
void for_each_id(const range<Dimensions> &extent, const Visitor &visit) {
  for (size_t i = 0; i < extent[0]; ++i)
    if constexpr (Dimensions == 1)
      visit(id<Dimensions>(i));
    else
      for (size_t j = 0; j < extent[1]; ++j)
        if constexpr (Dimensions == 2)
          visit(id<Dimensions>(i, j));
        else
          for (size_t k = 0; k < extent[2]; ++k)
            visit(id<Dimensions>(i, j, k));
}

} // namespace detail
} // namespace sycl
