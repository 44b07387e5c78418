// sycl_ext_oneapi_device_global: a variable with one instance on each device.
#pragma once

#include <sycl/detail/builtins.hpp>
#include <sycl/exception.hpp>
#include <sycl/ext/oneapi/properties/properties.hpp>
#include <sycl/multi_ptr.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

#define SYCL_EXT_ONEAPI_DEVICE_GLOBAL 1

namespace sycl::ext::oneapi::experimental {

// These two properties only permit optimisations.
struct device_image_scope_key : sycl::detail::property_key {
  using value_t = property_value<device_image_scope_key>;
};
inline constexpr device_image_scope_key::value_t device_image_scope{};

enum class host_access_enum { read, write, read_write, none };
struct host_access_key : sycl::detail::property_key {
  template <host_access_enum Access>
  using value_t = property_value<host_access_key, std::integral_constant<host_access_enum, Access>>;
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
  static_assert(is_property_list_v<Properties>, "the second argument must be a list of properties");
  static_assert(std::is_trivially_destructible_v<T>, "a device_global is never destroyed");
  static_assert(alignof(T) <= 128, "a device_global is aligned to at most 128 bytes");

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

  template <typename U = T>
  auto operator[](std::ptrdiff_t index) noexcept -> decltype(std::declval<U &>()[index]) {
    return get()[index];
  }
  template <typename U = T>
  auto operator[](std::ptrdiff_t index) const noexcept
      -> decltype(std::declval<const U &>()[index]) {
    return get()[index];
  }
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

  template <typename Key> static constexpr bool has_property() {
    return Properties::template has_property<Key>();
  }
  template <typename Key> static constexpr auto get_property() {
    return Properties::template get_property<Key>();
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

template <typename T, typename Properties>
struct is_property_key_of<device_image_scope_key, device_global<T, Properties>> : std::true_type {};
template <typename T, typename Properties>
struct is_property_key_of<host_access_key, device_global<T, Properties>> : std::true_type {};

} // namespace sycl::ext::oneapi::experimental
