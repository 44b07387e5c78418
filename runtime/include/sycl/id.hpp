#pragma once

#include <sycl/range.hpp>

namespace sycl {

template <int Dimensions = 1, bool WithOffset = true> class item;

template <int Dimensions = 1> class id : public detail::coordinates<id<Dimensions>, Dimensions> {
  using base = detail::coordinates<id, Dimensions>;
  template <typename T> using number = std::conditional_t<std::is_floating_point_v<T>, T, size_t>;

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

  // Without these, either side converts to the other. An index then acts as the `size_t` it is.
#define DPCXX_AS_SIZE(op, condition)                                                               \
  template <typename T, std::enable_if_t<Dimensions == 1 && (condition), int> = 0>                 \
  friend constexpr auto operator op(const id &a, const T &b) noexcept                              \
      -> decltype(number<T>() op number<T>()) {                                                    \
    return static_cast<number<T>>(a[0]) op static_cast<number<T>>(b);                              \
  }                                                                                                \
  template <typename T, std::enable_if_t<Dimensions == 1 && (condition), int> = 0>                 \
  friend constexpr auto operator op(const T &a, const id &b) noexcept                              \
      -> decltype(number<T>() op number<T>()) {                                                    \
    return static_cast<number<T>>(a) op static_cast<number<T>>(b[0]);                              \
  }
#define DPCXX_WITH_FLOAT(op) DPCXX_AS_SIZE(op, std::is_floating_point_v<T>)
  // clang-format off
  DPCXX_AS_SIZE(==, std::is_floating_point_v<T> || detail::is_index<T>)
  DPCXX_AS_SIZE(!=, std::is_floating_point_v<T> || detail::is_index<T>)
  DPCXX_WITH_FLOAT(+) DPCXX_WITH_FLOAT(-) DPCXX_WITH_FLOAT(*) DPCXX_WITH_FLOAT(/)
  DPCXX_WITH_FLOAT(<) DPCXX_WITH_FLOAT(>) DPCXX_WITH_FLOAT(<=) DPCXX_WITH_FLOAT(>=)
  // clang-format on
#undef DPCXX_WITH_FLOAT
#undef DPCXX_AS_SIZE

      // SYCL has no such comparison, but the conformance suite uses one. As in the other operators,
      // the number stands for every dimension.
      template <typename T, std::enable_if_t<(Dimensions > 1) && detail::is_index<T>, long> = 0>
      friend constexpr bool operator==(const id &a, const T &b) noexcept {
    return a == id() + b;
  }
  template <typename T, std::enable_if_t<(Dimensions > 1) && detail::is_index<T>, long> = 0>
  friend constexpr bool operator!=(const id &a, const T &b) noexcept {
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

} // namespace detail
} // namespace sycl
