#pragma once

#include <sycl/detail/vector_operators.hpp>

namespace sycl {

template <typename DataT, size_t NumElements>
class marray : public detail::vector_operators::operand {
public:
  using shape_type = detail::marray_shape<DataT, NumElements>;
  using value_type = DataT;
  using reference = DataT &;
  using const_reference = const DataT &;
  using iterator = DataT *;
  using const_iterator = const DataT *;

  constexpr marray() = default;
  template <size_t N = NumElements, std::enable_if_t<(N > 1), int> = 0>
  constexpr explicit marray(const DataT &value) {
    *this = value;
  }
  template <typename... Parts, std::enable_if_t<detail::makes_up<marray, Parts...>, int> = 0>
  constexpr marray(const Parts &...parts) {
    iterator next = begin();
    ((next = detail::append(next, parts)), ...);
  }

  constexpr marray &operator=(const DataT &value) {
    for (DataT &element : m_data)
      element = value;
    return *this;
  }

  constexpr operator detail::scalar_if_single<DataT, NumElements>() const {
    return detail::scalar_if_single<DataT, NumElements>(m_data[0]);
  }

  static constexpr size_t size() noexcept { return NumElements; }
  constexpr reference operator[](size_t index) { return m_data[index]; }
  constexpr const_reference operator[](size_t index) const { return m_data[index]; }
  constexpr iterator begin() { return m_data; }
  constexpr const_iterator begin() const { return m_data; }
  constexpr iterator end() { return m_data + NumElements; }
  constexpr const_iterator end() const { return m_data + NumElements; }

  /// For the operators.
  constexpr void assign(const marray &values) { *this = values; }

private:
  DataT m_data[NumElements] = {};
};

} // namespace sycl
