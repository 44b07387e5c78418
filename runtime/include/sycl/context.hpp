#pragma once

#include <sycl/exception.hpp>
#include <sycl/platform.hpp>
#include <sycl/property_list.hpp>

#include <vector>

namespace sycl {

class context : public detail::handle<context, dpcxx::runtime::ContextState> {
public:
  using handle::handle;
  explicit context(const property_list & = {});
  explicit context(const async_handler &, const property_list & = {});
  explicit context(const device &, const property_list & = {});
  explicit context(const device &, const async_handler &, const property_list & = {});
  explicit context(const platform &, const property_list & = {});
  explicit context(const platform &, const async_handler &, const property_list & = {});
  explicit context(const std::vector<device> &, const property_list & = {});
  explicit context(const std::vector<device> &, const async_handler &, const property_list & = {});

  backend get_backend() const noexcept;
  platform get_platform() const;
  std::vector<device> get_devices() const;

  template <typename Param> typename Param::return_type get_info() const {
    return Param::query(*this);
  }
  template <typename Param> typename Param::return_type get_backend_info() const {
    return Param::query(*this);
  }
  template <typename Property> bool has_property() const noexcept {
    return properties().has_property<Property>();
  }
  template <typename Property> Property get_property() const {
    return properties().get_property<Property>();
  }

private:
  const property_list &properties() const noexcept;
};

} // namespace sycl

template <> struct std::hash<sycl::context> : sycl::detail::handle_hash<sycl::context> {};
