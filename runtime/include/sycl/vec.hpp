#pragma once

#include <sycl/detail/swizzle.hpp>
#include <sycl/half.hpp>

namespace sycl {

struct elem {
  static constexpr int x = 0, y = 1, z = 2, w = 3;
  static constexpr int r = 0, g = 1, b = 2, a = 3;
  static constexpr int s0 = 0, s1 = 1, s2 = 2, s3 = 3, s4 = 4, s5 = 5, s6 = 6, s7 = 7;
  static constexpr int s8 = 8, s9 = 9, sA = 10, sB = 11, sC = 12, sD = 13, sE = 14, sF = 15;
};

template <typename DataT, int NumElements>
class vec : public detail::vec_interface<vec<DataT, NumElements>, DataT, const DataT, NumElements,
                                         detail::lanes_in_order> {
  static constexpr size_t stored_count = NumElements == 3 ? 4 : NumElements;
  static constexpr size_t stored_size = sizeof(DataT) * stored_count;

public:
  vec() = default;
  template <typename T, std::enable_if_t<(NumElements > 1 && detail::is_single<T, DataT>), int> = 0>
  constexpr explicit vec(const T &value) : m_data{} {
    for (int i = 0; i < NumElements; ++i)
      m_data[i] = detail::at<DataT>(value, 0);
  }
  template <typename... Parts, std::enable_if_t<detail::makes_up<vec, Parts...>, int> = 0>
  constexpr vec(const Parts &...parts) : m_data{} {
    DataT *next = m_data;
    ((next = detail::append(next, parts)), ...);
  }

  template <typename T, std::enable_if_t<detail::is_single<T, DataT>, int> = 0>
  constexpr vec &operator=(const T &value) {
    return *this = static_cast<const vec &>(vec(value));
  }

  constexpr DataT &operator[](int index) { return m_data[index]; }
  constexpr const DataT &operator[](int index) const { return m_data[index]; }

  // For the operators and the swizzles.
  constexpr void assign(const vec &values) { *this = values; }
  __attribute__((always_inline)) constexpr DataT *lane_data() { return m_data; }
  __attribute__((always_inline)) constexpr const DataT *lane_data() const { return m_data; }

private:
  alignas(stored_size < 64 ? stored_size : 64) DataT m_data[stored_count];
};

template <typename T, typename... U> vec(T, U...) -> vec<T, sizeof...(U) + 1>;
template <typename T, int N> vec(vec<T, N>) -> vec<T, N>;
template <typename T, int N, detail::lane_list Lanes>
vec(detail::swizzled_vec<T, N, Lanes>) -> vec<std::remove_const_t<T>, N>;

} // namespace sycl
