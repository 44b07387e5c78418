// sycl_ext_oneapi_device_global: a variable with one instance on each device.
#pragma once

#include <sycl/detail/builtins.hpp>
#include <sycl/exception.hpp>
#include <sycl/multi_ptr.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

#define SYCL_EXT_ONEAPI_DEVICE_GLOBAL 1

namespace sycl::ext::oneapi::experimental {

/// A list of compile-time properties. Those of `device_global` only permit optimisations.
template <typename... Values> struct properties {
  constexpr properties(Values...) {}
};
template <typename... Values> using properties_t = properties<Values...>;
using empty_properties_t = properties<>;

struct device_image_scope_key {
  struct value_t {};
};
inline constexpr device_image_scope_key::value_t device_image_scope{};

enum class host_access_enum { read, write, read_write, none };
struct host_access_key {
  template <host_access_enum> struct value_t {};
};
template <host_access_enum Access> inline constexpr host_access_key::value_t<Access> host_access{};
inline constexpr host_access_key::value_t<host_access_enum::read> host_access_read{};
inline constexpr host_access_key::value_t<host_access_enum::write> host_access_write{};
inline constexpr host_access_key::value_t<host_access_enum::read_write> host_access_read_write{};
inline constexpr host_access_key::value_t<host_access_enum::none> host_access_none{};

/// Its address identifies the variable, and its bytes are the initial value.
template <typename T, typename Properties = empty_properties_t> class device_global {
public:
  using element_type = std::remove_extent_t<T>;
  static_assert(std::is_trivially_destructible_v<T>, "a device_global is never destroyed");

  constexpr device_global() = default;
  template <typename First, typename... Rest>
  explicit constexpr device_global(First &&first, Rest &&...rest)
      : m_initial{std::forward<First>(first), std::forward<Rest>(rest)...} {}
  device_global(const device_global &) = delete;
  device_global &operator=(const device_global &) = delete;

  T &get() noexcept { return *address(); }
  const T &get() const noexcept { return *address(); }
  operator T &() noexcept { return get(); }
  operator const T &() const noexcept { return get(); }

  device_global &operator=(const T &value) noexcept {
    get() = value;
    return *this;
  }

  decltype(auto) operator[](std::ptrdiff_t index) noexcept { return get()[index]; }
  decltype(auto) operator[](std::ptrdiff_t index) const noexcept { return get()[index]; }
  T &operator->() noexcept { return get(); }
  const T &operator->() const noexcept { return get(); }

  template <access::decorated Decorated>
  multi_ptr<T, access::address_space::global_space, Decorated> get_multi_ptr() noexcept {
    return multi_ptr<T, access::address_space::global_space, Decorated>(address());
  }
  template <access::decorated Decorated>
  multi_ptr<const T, access::address_space::global_space, Decorated>
  get_multi_ptr() const noexcept {
    return multi_ptr<const T, access::address_space::global_space, Decorated>(address());
  }

private:
  T *address() const {
#ifdef __SYCL_DEVICE_ONLY__
    return static_cast<T *>(__dpcxx_device_global_address(this));
#else
    sycl::detail::throw_exception(errc::invalid,
                                  "the host reaches a device_global only by a queue's copies");
#endif
  }

  T m_initial{};
};

} // namespace sycl::ext::oneapi::experimental
