#pragma once

#include <sycl/exception.hpp>
#include <sycl/platform.hpp>
#include <sycl/property_list.hpp>

#include <vector>

namespace sycl {

namespace detail {
DPCXX_API list<device> devices_of(const context &);
} // namespace detail

class context : public detail::handle<context, dpcxx::runtime::ContextState> {
public:
  using handle::handle;
  DPCXX_API explicit context(const property_list & = {});
  DPCXX_API explicit context(const device &, const property_list & = {});
  DPCXX_API explicit context(const platform &, const property_list & = {});
  DPCXX_API explicit context(const detail::list<device> &, const property_list & = {});

  // Templates, so that `async_handler` is instantiated only on use.
  template <typename = void>
  explicit context(const async_handler &on_error, const property_list &properties = {})
      : context(device(), on_error, properties) {}
  template <typename = void>
  explicit context(const device &only, const async_handler &on_error,
                   const property_list &properties = {})
      : context(detail::refer_to(on_error), {only}, properties) {}
  template <typename = void>
  explicit context(const platform &whole, const async_handler &on_error,
                   const property_list &properties = {})
      : context(detail::refer_to(on_error), detail::devices_of(context(whole)), properties) {}
  template <typename = void>
  explicit context(const detail::list<device> &devices, const async_handler &on_error,
                   const property_list &properties = {})
      : context(detail::refer_to(on_error), devices, properties) {}

  DPCXX_API backend get_backend() const noexcept;
  DPCXX_API platform get_platform() const;
  template <typename Device = device> std::vector<Device> get_devices() const {
    return detail::from_exported<std::vector<Device>>(detail::devices_of(*this));
  }

  template <typename Param, typename Result = typename Param::return_type> Result get_info() const {
    return detail::from_exported<Result>(Param::query(*this));
  }
  template <typename Param, typename Result = typename Param::return_type>
  Result get_backend_info() const {
    return detail::from_exported<Result>(Param::query(*this));
  }
  template <typename Property> bool has_property() const noexcept {
    return properties().has_property<Property>();
  }
  template <typename Property> Property get_property() const {
    return properties().get_property<Property>();
  }

  DPCXX_API ext::oneapi::experimental::memory_pool
      ext_oneapi_get_default_memory_pool(usm::alloc) const;
  DPCXX_API ext::oneapi::experimental::memory_pool
  ext_oneapi_get_default_memory_pool(const device &, usm::alloc) const;

private:
  DPCXX_API context(const detail::handler_ref &, const detail::list<device> &,
                    const property_list &);

  DPCXX_API const property_list &properties() const noexcept;
};

} // namespace sycl

template <> struct std::hash<sycl::context> : sycl::detail::handle_hash<sycl::context> {};
