#pragma once

#include <sycl/device.hpp>

#include <string>
#include <vector>

namespace sycl {

class platform : public detail::handle<platform, dpcxx::runtime::PlatformState> {
public:
  using handle::handle;
  DPCXX_API platform();
  template <typename Selector, detail::if_device_selector<Selector> = 0>
  explicit platform(const Selector &selector) : platform(device(selector).get_platform()) {}

  DPCXX_API backend get_backend() const noexcept;
  template <typename Device = device>
  std::vector<Device> get_devices(info::device_type type = info::device_type::all) const {
    return detail::from_exported<std::vector<Device>>(list_devices(type));
  }
  template <typename Device = device> std::vector<Device> ext_oneapi_get_composite_devices() const {
    return {};
  }
  DPCXX_API bool has(aspect) const;
  bool has_extension(const std::string &name) const { return lists_extension(name.c_str()); }

  template <typename Param, typename Result = typename Param::return_type> Result get_info() const {
    return detail::from_exported<Result>(Param::query(*this));
  }
  template <typename Param, typename Result = typename Param::return_type>
  Result get_backend_info() const {
    return detail::from_exported<Result>(Param::query(*this));
  }

  /// The context of all the platform's devices, which queues use unless they are given another.
  DPCXX_API context khr_get_default_context() const;
  DPCXX_API context ext_oneapi_get_default_context() const;

  template <typename Platform = platform> static std::vector<Platform> get_platforms() {
    return detail::from_exported<std::vector<Platform>>(list_platforms());
  }

private:
  DPCXX_API bool lists_extension(const char *) const;
  DPCXX_API detail::list<device> list_devices(info::device_type) const;
  DPCXX_API static detail::list<platform> list_platforms();
};

} // namespace sycl

template <> struct std::hash<sycl::platform> : sycl::detail::handle_hash<sycl::platform> {};
