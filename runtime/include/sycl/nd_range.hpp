#pragma once

#include <sycl/id.hpp>
#include <sycl/range.hpp>

namespace sycl {

template <int Dimensions = 1> class nd_range {
public:
  static constexpr int dimensions = Dimensions;

  constexpr nd_range() noexcept = default;
  constexpr nd_range(range<Dimensions> global_size, range<Dimensions> local_size,
                     id<Dimensions> offset = id<Dimensions>()) noexcept
      : m_global(global_size), m_local(local_size), m_offset(offset) {}

  constexpr range<Dimensions> get_global_range() const noexcept { return m_global; }
  constexpr range<Dimensions> get_local_range() const noexcept { return m_local; }
  constexpr range<Dimensions> get_group_range() const noexcept { return m_global / m_local; }
  constexpr id<Dimensions> get_offset() const noexcept { return m_offset; }

  friend constexpr bool operator==(const nd_range &a, const nd_range &b) noexcept {
    return a.m_global == b.m_global && a.m_local == b.m_local && a.m_offset == b.m_offset;
  }
  friend constexpr bool operator!=(const nd_range &a, const nd_range &b) noexcept {
    return !(a == b);
  }

private:
  range<Dimensions> m_global;
  range<Dimensions> m_local;
  id<Dimensions> m_offset;
};

} // namespace sycl
