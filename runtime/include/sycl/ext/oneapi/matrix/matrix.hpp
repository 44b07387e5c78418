// sycl_ext_oneapi_matrix: small matrices that a sub-group holds together.
#pragma once

#include <sycl/detail/matrix_fragment.hpp>
#include <sycl/ext/oneapi/bfloat16.hpp>
#include <sycl/ext/oneapi/properties/properties.hpp>
#include <sycl/sub_group.hpp>

#define SYCL_EXT_ONEAPI_MATRIX 1

namespace sycl::ext::oneapi::experimental::matrix {

enum class use { a, b, accumulator };
/// The packed layout interleaves as many rows as fill 32 bits.
enum class layout { row_major, col_major, ext_intel_packed, dynamic };

namespace precision {
class tf32;
} // namespace precision

} // namespace sycl::ext::oneapi::experimental::matrix

namespace sycl::detail {

namespace matrices = ext::oneapi::experimental::matrix;

template <typename T>
using matrix_storage = std::conditional_t<std::is_same_v<T, matrices::precision::tf32>, float, T>;

template <typename Function, typename T>
inline constexpr bool takes_coordinates =
    std::is_invocable_v<Function, matrix_storage<T> &, size_t, size_t>;

template <typename T>
inline constexpr unsigned elements_in_word = sizeof(T) < 4 ? 4 / sizeof(T) : 1;

/// Matrix cores want 16 lines on the left. A sum with fewer rows is computed transposed.
constexpr bool is_sum_transposed(size_t rows, size_t columns) {
  return rows % 16 != 0 && columns % 16 == 0;
}

template <typename T, matrices::use Use, size_t Rows, size_t Columns>
using fragment_for =
    matrix_fragment<matrix_storage<T>, Rows, Columns,
                    Use == matrices::use::accumulator ? is_sum_transposed(Rows, Columns)
                                                      : Use == matrices::use::b,
                    Use == matrices::use::accumulator ? 2 : elements_in_word<matrix_storage<T>>>;

/// A group function is a barrier of its group, so it may read what other work-items wrote before
/// it, and they may overwrite that after it.
DPCXX_INLINE void matrix_barrier(sub_group g) {
  if (DPCXX_MATRIX_CORES(matrix_operands::Half))
    DPCXX_ON_DEVICE(__dpcxx_matrix_barrier());
  else
    g.barrier();
}

template <typename Element, typename T, access::address_space Space, access::decorated Decorated>
DPCXX_INLINE matrix_memory<Element> memory_at(multi_ptr<T, Space, Decorated> first, size_t stride,
                                              matrices::layout layout) {
  return {first.get_raw(), stride, layout == matrices::layout::col_major,
          Space == access::address_space::local_space,
          layout == matrices::layout::ext_intel_packed ? elements_in_word<T> : 1};
}

template <typename Fragment, typename T, access::address_space Space, access::decorated Decorated>
DPCXX_INLINE void load_matrix(sub_group g, Fragment &fragment,
                              multi_ptr<T, Space, Decorated> source, size_t stride,
                              matrices::layout layout) {
  static_assert(std::is_same_v<std::remove_const_t<T>, typename Fragment::element>,
                "a joint_matrix is loaded from elements of its own type");
  sycl::detail::matrix_barrier(g);
  fragment.load(detail::memory_at<const T>(source, stride, layout));
  sycl::detail::matrix_barrier(g);
}

template <typename Fragment, typename T, access::address_space Space, access::decorated Decorated>
DPCXX_INLINE void store_matrix(sub_group g, const Fragment &fragment,
                               multi_ptr<T, Space, Decorated> destination, size_t stride,
                               matrices::layout layout) {
  static_assert(std::is_same_v<T, typename Fragment::element>,
                "a joint_matrix is stored to elements of its own type");
  sycl::detail::matrix_barrier(g);
  fragment.store(detail::memory_at<T>(destination, stride, layout));
  sycl::detail::matrix_barrier(g);
}

template <typename T>
inline constexpr bool is_byte =
    std::is_same_v<T, int8_t> || std::is_same_v<T, uint8_t> || std::is_same_v<T, char>;

template <typename A, typename B, typename C, typename D> struct matrix_product {
  template <typename T> static constexpr bool both = std::is_same_v<A, T> && std::is_same_v<B, T>;
  template <typename T, typename Other = T>
  static constexpr bool into = (std::is_same_v<C, T> || std::is_same_v<C, Other>) &&
                               (std::is_same_v<D, T> || std::is_same_v<D, Other>);

  static constexpr bool of_bytes = is_byte<A> && is_byte<B> && into<int32_t>;
  static constexpr bool is_valid = of_bytes || (both<half> && into<float, half>) ||
                                   (both<ext::oneapi::bfloat16> && into<float, A>) ||
                                   (both<matrices::precision::tf32> && into<float>) ||
                                   (both<double> && into<double>);

  /// Integers are unsigned here, so that they wrap.
  using sum =
      std::conditional_t<of_bytes, uint32_t, std::conditional_t<both<double>, double, float>>;

  static constexpr matrix_operands operands(bool swapped) {
    if constexpr (of_bytes) {
      const bool left = swapped ? std::is_signed_v<B> : std::is_signed_v<A>;
      const bool right = swapped ? std::is_signed_v<A> : std::is_signed_v<B>;
      return left ? (right ? matrix_operands::S8S8 : matrix_operands::S8U8)
                  : (right ? matrix_operands::U8S8 : matrix_operands::U8U8);
    }
    return both<half> ? (into<half> ? matrix_operands::HalfToHalf : matrix_operands::Half)
           : both<ext::oneapi::bfloat16> ? matrix_operands::Bfloat16
           : both<double>                ? matrix_operands::Double
                                         : matrix_operands::Tf32;
  }

  /// Matrix cores ignore the bits of a `float` that tf32 lacks.
  static sum factor(sum x) {
    if constexpr (both<matrices::precision::tf32>)
      return __builtin_bit_cast(float, __builtin_bit_cast(uint32_t, x) & ~0x1fffU);
    return x;
  }
};

} // namespace sycl::detail

namespace sycl::ext::oneapi::experimental::matrix {

template <typename Group, typename T, use Use, size_t Rows, size_t Cols,
          layout Layout = layout::dynamic>
struct joint_matrix {
  static_assert(std::is_same_v<Group, sycl::sub_group>, "only a sub_group can hold a joint_matrix");
  static_assert((Use == use::accumulator) == (Layout == layout::dynamic),
                "a factor needs a layout, and an accumulator takes none");

  using fragment = sycl::detail::fragment_for<T, Use, Rows, Cols>;

  DPCXX_INLINE joint_matrix() {
    if (DPCXX_IS_TILED(fragment))
      DPCXX_ON_DEVICE(__dpcxx_matrix_require_whole_warps());
  }

  fragment m_part;
};

template <typename Group, typename T, size_t Rows, size_t Cols, typename Pointer>
DPCXX_INLINE void joint_matrix_load(Group g,
                                    joint_matrix<Group, T, use::accumulator, Rows, Cols> &m,
                                    Pointer source, size_t stride, layout order) {
  sycl::detail::load_matrix(g, m.m_part, source, stride, order);
}

template <typename Group, typename T, use Use, size_t Rows, size_t Cols, layout Layout,
          typename Pointer, std::enable_if_t<Layout != layout::dynamic, int> = 0>
DPCXX_INLINE void joint_matrix_load(Group g, joint_matrix<Group, T, Use, Rows, Cols, Layout> &m,
                                    Pointer source, size_t stride) {
  sycl::detail::load_matrix(g, m.m_part, source, stride, Layout);
}

template <typename Group, typename T, size_t Rows, size_t Cols, typename Pointer>
DPCXX_INLINE void joint_matrix_store(Group g,
                                     const joint_matrix<Group, T, use::accumulator, Rows, Cols> &m,
                                     Pointer destination, size_t stride, layout order) {
  sycl::detail::store_matrix(g, m.m_part, destination, stride, order);
}

template <typename Group, typename T, use Use, size_t Rows, size_t Cols, layout Layout,
          typename Value>
DPCXX_INLINE void joint_matrix_fill(Group, joint_matrix<Group, T, Use, Rows, Cols, Layout> &m,
                                    Value value) {
  const sycl::detail::matrix_storage<T> element = value;
  m.m_part.for_each([&](unsigned slot, unsigned, unsigned) { m.m_part.slots[slot] = element; });
}

template <typename Group, typename T1, typename T2, size_t Rows, size_t Cols, use Use1, use Use2,
          layout Layout1, layout Layout2>
DPCXX_INLINE void joint_matrix_copy(Group,
                                    const joint_matrix<Group, T1, Use1, Rows, Cols, Layout1> &from,
                                    joint_matrix<Group, T2, Use2, Rows, Cols, Layout2> &to) {
  to.m_part.assign(from.m_part);
}

template <typename Group, typename T, use Use, size_t Rows, size_t Cols, layout Layout,
          typename Function,
          std::enable_if_t<!sycl::detail::takes_coordinates<Function, T>, int> = 0>
DPCXX_INLINE void joint_matrix_apply(Group g, joint_matrix<Group, T, Use, Rows, Cols, Layout> &m,
                                     Function &&f) {
  sycl::detail::matrix_barrier(g);
  m.m_part.for_each([&](unsigned slot, unsigned, unsigned) { f(m.m_part.slots[slot]); });
  sycl::detail::matrix_barrier(g);
}

/// Calls `f` with each pair of elements that have the same place.
template <typename Group, typename T0, typename T1, use Use, size_t Rows, size_t Cols,
          layout Layout, typename Function>
DPCXX_INLINE void joint_matrix_apply(Group g, joint_matrix<Group, T0, Use, Rows, Cols, Layout> &m0,
                                     joint_matrix<Group, T1, Use, Rows, Cols, Layout> &m1,
                                     Function &&f) {
  const auto apply = [&](auto &second) __attribute__((always_inline)) {
    sycl::detail::matrix_barrier(g);
    second.for_each(
        [&](unsigned slot, unsigned, unsigned) { f(m0.m_part.slots[slot], second.slots[slot]); });
    sycl::detail::matrix_barrier(g);
  };
  using aligned = typename decltype(m0.m_part)::template rebind<sycl::detail::matrix_storage<T1>>;
  if constexpr (std::is_same_v<aligned, decltype(m1.m_part)>) {
    apply(m1.m_part);
  } else {
    aligned second;
    second.assign(m1.m_part);
    apply(second);
    m1.m_part.assign(second);
  }
}

template <typename Group, typename Ta, typename Tb, typename Tc, typename Td, size_t M, size_t K,
          size_t N, layout LayoutA, layout LayoutB>
DPCXX_INLINE void joint_matrix_mad(Group, joint_matrix<Group, Td, use::accumulator, M, N> &d,
                                   const joint_matrix<Group, Ta, use::a, M, K, LayoutA> &a,
                                   const joint_matrix<Group, Tb, use::b, K, N, LayoutB> &b,
                                   const joint_matrix<Group, Tc, use::accumulator, M, N> &c) {
  using sycl::detail::matrix_operands;
  using product = sycl::detail::matrix_product<Ta, Tb, Tc, Td>;
  using sum = typename product::sum;
  static_assert(product::is_valid,
                "joint_matrix_mad multiplies half or bfloat16 into float or that type, tf32 into "
                "float, bytes into int32_t, or double");
  constexpr bool swapped = sycl::detail::is_sum_transposed(M, N);
  constexpr matrix_operands operands = product::operands(swapped);
  if constexpr (decltype(a.m_part)::can_tile && decltype(b.m_part)::can_tile &&
                (M % 16 == 0 || swapped || operands == matrix_operands::Double)) {
    if (DPCXX_MATRIX_CORES(operands)) {
      sycl::detail::fragment_for<
          std::conditional_t<operands == matrix_operands::HalfToHalf, half, sum>, use::accumulator,
          M, N>
          total;
      total.assign(c.m_part);
      if constexpr (swapped)
        sycl::detail::multiply_tiles<operands>(total, b.m_part, a.m_part);
      else
        sycl::detail::multiply_tiles<operands>(total, a.m_part, b.m_part);
      return d.m_part.assign(total);
    }
  }
  sum left[M * K], right[K * N];
  a.m_part.gather(left);
  b.m_part.gather(right);
  d.m_part.for_each([&](unsigned slot, unsigned row, unsigned column) {
    sum total = c.m_part.slots[slot];
    DPCXX_NO_UNROLL
    for (unsigned k = 0; k < K; ++k)
      total += product::factor(left[row * K + k]) * product::factor(right[k * N + column]);
    d.m_part.slots[slot] = Td(total);
  });
}

/// A hint, of which nothing is made.
template <size_t Rows, size_t Cols, typename Group, typename T,
          typename Properties = empty_properties_t>
void joint_matrix_prefetch(Group, T *, size_t, layout, Properties = {}) {}

inline float round_to_tf32(float x) {
  const auto bits = __builtin_bit_cast(uint32_t, x);
  const bool is_nan = (bits & 0x7fffffffU) > 0x7f800000U;
  const uint32_t rounded = is_nan ? bits | 0x400000U : bits + 0xfffU + (bits >> 13 & 1U);
  return __builtin_bit_cast(float, rounded & ~0x1fffU);
}

} // namespace sycl::ext::oneapi::experimental::matrix
