// What `id` and `range` share: their storage and their element-wise arithmetic.
#pragma once

#include <stddef.h>
#include <type_traits>

namespace sycl::detail {

/// What a class of two or three dimensions converts to, where that of one converts to `size_t`.
struct not_one_dimensional {
  constexpr explicit not_one_dimensional(size_t) {}
};
template <int Dimensions>
using size_if_one_dimensional = std::conditional_t<Dimensions == 1, size_t, not_one_dimensional>;

template <typename T>
inline constexpr bool is_index =
    std::is_integral_v<T> || (__is_enum(T) && std::is_convertible_v<T, size_t>);
template <typename T> using if_index = std::enable_if_t<is_index<T>, int>;

template <typename Self, int Dimensions> class coordinates {
  static_assert(Dimensions >= 1 && Dimensions <= 3, "an index space has 1, 2 or 3 dimensions");

public:
  static constexpr int dimensions = Dimensions;

  constexpr size_t get(int dimension) const noexcept { return m_values[dimension]; }
  constexpr size_t &operator[](int dimension) noexcept { return m_values[dimension]; }
  constexpr size_t operator[](int dimension) const noexcept { return m_values[dimension]; }

  friend constexpr bool operator==(const Self &a, const Self &b) noexcept {
    for (int d = 0; d < Dimensions; ++d)
      if (a.m_values[d] != b.m_values[d])
        return false;
    return true;
  }
  friend constexpr bool operator!=(const Self &a, const Self &b) noexcept { return !(a == b); }

#define DPCXX_BINARY(op)                                                                           \
  friend constexpr Self operator op(const Self &a, const Self &b) noexcept {                       \
    Self result;                                                                                   \
    for (int d = 0; d < Dimensions; ++d)                                                           \
      result.m_values[d] = a.m_values[d] op b.m_values[d];                                         \
    return result;                                                                                 \
  }                                                                                                \
  template <typename T, if_index<T> = 0>                                                           \
  friend constexpr Self operator op(const Self &a, const T &b) noexcept {                          \
    return a op filled(static_cast<size_t>(b));                                                    \
  }                                                                                                \
  template <typename T, if_index<T> = 0>                                                           \
  friend constexpr Self operator op(const T &a, const Self &b) noexcept {                          \
    return filled(static_cast<size_t>(a)) op b;                                                    \
  }
#define DPCXX_ARITHMETIC(op)                                                                       \
  DPCXX_BINARY(op)                                                                                 \
  friend constexpr Self &operator op## = (Self & a, const Self &b) noexcept { return a = a op b; } \
  template <typename T, if_index<T> = 0>                                                           \
  friend constexpr Self &operator op## = (Self & a, const T &b) noexcept {                         \
    return a = a op b;                                                                             \
  }
  // clang-format off
  DPCXX_ARITHMETIC(+) DPCXX_ARITHMETIC(-) DPCXX_ARITHMETIC(*) DPCXX_ARITHMETIC(/)
  DPCXX_ARITHMETIC(%) DPCXX_ARITHMETIC(<<) DPCXX_ARITHMETIC(>>)
  DPCXX_ARITHMETIC(&) DPCXX_ARITHMETIC(|) DPCXX_ARITHMETIC(^)
  DPCXX_BINARY(&&) DPCXX_BINARY(||)
  DPCXX_BINARY(<) DPCXX_BINARY(>) DPCXX_BINARY(<=) DPCXX_BINARY(>=)
#undef DPCXX_ARITHMETIC
#undef DPCXX_BINARY

  friend constexpr Self operator+(const Self &a) noexcept { return a; }
  // clang-format on
  friend constexpr Self operator-(const Self &a) noexcept { return Self() - a; }
  friend constexpr Self &operator++(Self &a) noexcept { return a += 1; }
  friend constexpr Self &operator--(Self &a) noexcept { return a -= 1; }
  friend constexpr Self operator++(Self &a, int) noexcept { return ++a - 1; }
  friend constexpr Self operator--(Self &a, int) noexcept { return --a + 1; }

protected:
  template <typename... Sizes>
  constexpr explicit coordinates(Sizes... values) noexcept : m_values{values...} {}

  static constexpr Self filled(size_t value) noexcept {
    Self result;
    for (int d = 0; d < Dimensions; ++d)
      result.m_values[d] = value;
    return result;
  }

  size_t m_values[Dimensions];
};

} // namespace sycl::detail
