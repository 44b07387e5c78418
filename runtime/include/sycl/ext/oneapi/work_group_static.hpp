// sycl_ext_oneapi_work_group_static: a variable with one instance for each work-group.
#pragma once

#include <type_traits>

#define SYCL_EXT_ONEAPI_WORK_GROUP_STATIC 1

namespace sycl::ext::oneapi::experimental {

/// The compiler knows this template by name, and moves each variable of it to local memory.
template <typename T> class work_group_static final {
public:
  static_assert(std::is_trivially_default_constructible_v<T> && std::is_trivially_destructible_v<T>,
                "local memory is neither constructed nor destroyed");

  work_group_static() = default;
  work_group_static(const work_group_static &) = delete;
  work_group_static &operator=(const work_group_static &) = delete;

  operator T &() const noexcept { return m_value; }
  T *operator&() const noexcept { return __builtin_addressof(m_value); }
  template <typename U = T, std::enable_if_t<!std::is_array_v<U>, int> = 0>
  const work_group_static &operator=(const T &value) const noexcept {
    m_value = value;
    return *this;
  }

private:
  mutable T m_value;
};

} // namespace sycl::ext::oneapi::experimental
