#pragma once

#include <sycl/detail/work_item.hpp>
#include <sycl/id.hpp>
#include <sycl/range.hpp>

namespace sycl {

template <int Dimensions, bool WithOffset> class item {
public:
  static constexpr int dimensions = Dimensions;

  item() = delete;
  /// `index` includes the offset.
  item(detail::internal_tag, const id<Dimensions> &index, const range<Dimensions> &extent,
       const id<Dimensions> &offset = {}) noexcept
      : m_id(index), m_range(extent), m_offset(offset) {}

  id<Dimensions> get_id() const noexcept { return m_id; }
  size_t get_id(int dimension) const noexcept { return m_id[dimension]; }
  size_t operator[](int dimension) const noexcept { return m_id[dimension]; }
  range<Dimensions> get_range() const noexcept { return m_range; }
  size_t get_range(int dimension) const noexcept { return m_range[dimension]; }
  size_t get_linear_id() const noexcept { return detail::linearize(m_id - m_offset, m_range); }

  template <bool Has = WithOffset, std::enable_if_t<Has, int> = 0>
  id<Dimensions> get_offset() const noexcept {
    return m_offset;
  }
  template <bool Has = WithOffset, std::enable_if_t<Has, int> = 0>
  size_t get_offset(int dimension) const noexcept {
    return m_offset[dimension];
  }

  /// Either way, so that a kernel may take the form without an offset.
  operator item<Dimensions, !WithOffset>() const noexcept {
    return {detail::internal_tag(), m_id, m_range, m_offset};
  }
  operator detail::size_if_one_dimensional<Dimensions>() const noexcept {
    return detail::size_if_one_dimensional<Dimensions>(m_id[0]);
  }

  friend bool operator==(const item &a, const item &b) noexcept {
    return a.m_id == b.m_id && a.m_range == b.m_range && a.m_offset == b.m_offset;
  }
  friend bool operator!=(const item &a, const item &b) noexcept { return !(a == b); }

private:
  id<Dimensions> m_id;
  range<Dimensions> m_range;
  id<Dimensions> m_offset;
};

} // namespace sycl
