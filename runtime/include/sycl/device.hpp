#pragma once

#include <sycl/aspect.hpp>
#include <sycl/backend.hpp>
#include <sycl/detail/handle.hpp>
#include <sycl/device_selector.hpp>
#include <sycl/info.hpp>

#include <cstddef>
#include <string>
#include <type_traits>
#include <vector>

namespace sycl {

class device : public detail::handle<device, dpcxx::runtime::DeviceState> {
public:
  using handle::handle;
  device();
  template <typename Selector, detail::if_device_selector<Selector> = 0>
  explicit device(const Selector &selector) : device(select(selector)) {}

  backend get_backend() const noexcept;
  bool is_cpu() const;
  bool is_gpu() const;
  bool is_accelerator() const;
  platform get_platform() const;
  bool has(aspect) const;
  bool has_extension(const std::string &) const;

  template <typename Param> typename Param::return_type get_info() const {
    return Param::query(*this);
  }
  template <typename Param> typename Param::return_type get_backend_info() const {
    return Param::query(*this);
  }

  // No device can be partitioned, for which the specification prescribes an exception. `Device`
  // keeps the vector from being instantiated until one of these is used.
  template <info::partition_property, typename Device = device>
  std::vector<Device> create_sub_devices(std::size_t) const {
    return static_cast<const Device *>(this)->refuse_partition();
  }
  template <info::partition_property, typename Device = device>
  std::vector<Device> create_sub_devices(const std::vector<std::size_t> &) const {
    return static_cast<const Device *>(this)->refuse_partition();
  }
  template <info::partition_property, typename Device = device>
  std::vector<Device> create_sub_devices(info::partition_affinity_domain) const {
    return static_cast<const Device *>(this)->refuse_partition();
  }

  static std::vector<device> get_devices(info::device_type = info::device_type::all);

private:
  std::vector<device> refuse_partition() const;
  static device select_by_type(info::device_type);
  static device select_by_score(int (*score)(const void *, const device &), const void *selector);

  /// The standard selectors are recognised, since they need not load every back end.
  template <typename Selector> static device select(const Selector &selector) {
    using function = int (*)(const device &);
    if constexpr (std::is_same_v<std::decay_t<Selector>, function>) {
      const function score = selector;
      if (score == default_selector_v)
        return select_by_type(info::device_type::all);
      if (score == gpu_selector_v)
        return select_by_type(info::device_type::gpu);
      if (score == cpu_selector_v)
        return select_by_type(info::device_type::cpu);
    }
    if constexpr (std::is_base_of_v<device_selector, Selector>) {
      return selector.select_device();
    } else {
      const Selector *address = &selector;
      return select_by_score(
          [](const void *erased, const device &candidate) -> int {
            return (**static_cast<const Selector *const *>(erased))(candidate);
          },
          &address);
    }
  }
};

} // namespace sycl

template <> struct std::hash<sycl::device> : sycl::detail::handle_hash<sycl::device> {};
