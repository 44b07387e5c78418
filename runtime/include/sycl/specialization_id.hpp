#pragma once

#include <type_traits>
#include <utility>

namespace sycl {

/// Its address identifies the constant, and its bytes are the default value.
template <typename T> class specialization_id {
public:
  using value_type = T;

  template <typename... Arguments>
  explicit constexpr specialization_id(Arguments &&...arguments)
      : m_default(make(std::forward<Arguments>(arguments)...)) {}
  // Each of these would otherwise reach the constructor above.
  specialization_id(specialization_id &) = delete;
  specialization_id(const specialization_id &) = delete;
  specialization_id(specialization_id &&) = delete;
  specialization_id(const specialization_id &&) = delete;
  specialization_id &operator=(const specialization_id &) = delete;

private:
  template <typename... Arguments> static constexpr T make(Arguments &&...arguments) {
    if constexpr (std::is_constructible_v<T, Arguments...>)
      return T(std::forward<Arguments>(arguments)...);
    else
      return T{std::forward<Arguments>(arguments)...};
  }

  T m_default;
};

namespace detail {
template <auto &Id>
using specialization_value_t = typename std::remove_reference_t<decltype(Id)>::value_type;

/// The bytes need not be aligned, and `T` need not have a default constructor.
template <typename T> T copy_of(const void *bytes) {
  alignas(T) unsigned char value[sizeof(T)];
  __builtin_memcpy(value, bytes, sizeof(T));
  return *reinterpret_cast<const T *>(value);
}
} // namespace detail

} // namespace sycl
