#pragma once

#include <sycl/device.hpp>

#include <string>
#include <vector>

namespace sycl {

class platform : public detail::handle<platform, dpcxx::runtime::PlatformState> {
public:
  using handle::handle;
  platform();
  template <typename Selector, detail::if_device_selector<Selector> = 0>
  explicit platform(const Selector &selector) : platform(device(selector).get_platform()) {}

  backend get_backend() const noexcept;
  std::vector<device> get_devices(info::device_type = info::device_type::all) const;
  bool has(aspect) const;
  bool has_extension(const std::string &) const;

  template <typename Param> typename Param::return_type get_info() const {
    return Param::query(*this);
  }
  template <typename Param> typename Param::return_type get_backend_info() const {
    return Param::query(*this);
  }

  /// The context of all the platform's devices, which queues use unless they are given another.
  context khr_get_default_context() const;
  context ext_oneapi_get_default_context() const;

  static std::vector<platform> get_platforms();
};

} // namespace sycl

template <> struct std::hash<sycl::platform> : sycl::detail::handle_hash<sycl::platform> {};
