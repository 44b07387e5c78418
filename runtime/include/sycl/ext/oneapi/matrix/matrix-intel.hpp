// The parts of sycl_ext_intel_matrix that need no hardware of Intel's. Its checked loads and stores
// are missing, and so is its feature macro.
#pragma once

#include <sycl/ext/oneapi/matrix/matrix.hpp>

namespace sycl::ext::intel::experimental::matrix {

template <typename Group, typename T, sycl::detail::matrices::use Use, size_t Rows, size_t Cols,
          sycl::detail::matrices::layout Layout, typename Pointer,
          std::enable_if_t<Layout != sycl::detail::matrices::layout::dynamic, int> = 0>
DPCXX_INLINE void
joint_matrix_store(Group g,
                   const sycl::detail::matrices::joint_matrix<Group, T, Use, Rows, Cols, Layout> &m,
                   Pointer destination, size_t stride) {
  sycl::detail::store_matrix(g, m.m_part, destination, stride, Layout);
}

/// Calls `f` with each element, its row and its column. Lookup by arguments finds oneAPI's function
/// of this name too, so they are told apart by what `f` takes.
template <typename Group, typename T, sycl::detail::matrices::use Use, size_t Rows, size_t Cols,
          sycl::detail::matrices::layout Layout, typename Function,
          std::enable_if_t<sycl::detail::takes_coordinates<Function, T>, int> = 0>
DPCXX_INLINE void
joint_matrix_apply(Group g,
                   sycl::detail::matrices::joint_matrix<Group, T, Use, Rows, Cols, Layout> &m,
                   Function &&f) {
  sycl::detail::matrix_barrier(g);
  m.m_part.for_each(
      [&](unsigned slot, size_t row, size_t column) { f(m.m_part.slots[slot], row, column); });
  sycl::detail::matrix_barrier(g);
}

} // namespace sycl::ext::intel::experimental::matrix
