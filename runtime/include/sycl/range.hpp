#pragma once

#include <sycl/detail/coordinates.hpp>

namespace sycl {

template <int Dimensions = 1>
class range : public detail::coordinates<range<Dimensions>, Dimensions> {
  using base = detail::coordinates<range, Dimensions>;

public:
  constexpr range() noexcept : base() {}
  template <int N = Dimensions, std::enable_if_t<N == 1, int> = 0>
  constexpr range(size_t dim0) noexcept : base(dim0) {}
  template <int N = Dimensions, std::enable_if_t<N == 2, int> = 0>
  constexpr range(size_t dim0, size_t dim1) noexcept : base(dim0, dim1) {}
  template <int N = Dimensions, std::enable_if_t<N == 3, int> = 0>
  constexpr range(size_t dim0, size_t dim1, size_t dim2) noexcept : base(dim0, dim1, dim2) {}

  constexpr size_t size() const noexcept {
    size_t product = this->m_values[0];
    if constexpr (Dimensions > 1)
      product *= this->m_values[1];
    if constexpr (Dimensions > 2)
      product *= this->m_values[2];
    return product;
  }
};

range(size_t) -> range<1>;
range(size_t, size_t) -> range<2>;
range(size_t, size_t, size_t) -> range<3>;

} // namespace sycl
