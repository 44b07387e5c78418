#pragma once

#include <sycl/aspect.hpp>
#include <sycl/backend.hpp>
#include <sycl/detail/architectures.hpp>
#include <sycl/detail/handle.hpp>
#include <sycl/device_selector.hpp>
#include <sycl/info.hpp>

#include <cstddef>
#include <string>
#include <type_traits>
#include <vector>

#define SYCL_EXT_ONEAPI_PEER_ACCESS 1

namespace sycl {

namespace ext::oneapi {
enum class peer_access { access_supported, atomics_supported };
} // namespace ext::oneapi

class device : public detail::handle<device, dpcxx::runtime::DeviceState> {
public:
  using handle::handle;
  DPCXX_API device();
  template <typename Selector, detail::if_device_selector<Selector> = 0>
  explicit device(const Selector &selector) : device(select(selector)) {}

  DPCXX_API backend get_backend() const noexcept;
  DPCXX_API bool is_cpu() const;
  DPCXX_API bool is_gpu() const;
  DPCXX_API bool is_accelerator() const;
  DPCXX_API platform get_platform() const;
  DPCXX_API bool has(aspect) const;
  bool has_extension(const std::string &name) const { return lists_extension(name.c_str()); }
  DPCXX_API bool ext_oneapi_architecture_is(ext::oneapi::experimental::architecture) const;
  DPCXX_API bool ext_oneapi_architecture_is(ext::oneapi::experimental::arch_category) const;

  template <typename Param, typename Result = typename Param::return_type> Result get_info() const {
    return detail::from_exported<Result>(Param::query(*this));
  }
  template <typename Param, typename Result = typename Param::return_type>
  Result get_backend_info() const {
    return detail::from_exported<Result>(Param::query(*this));
  }

  // `Device` keeps the vector from being instantiated until one of these is used.
  template <info::partition_property Kind, typename Device = device,
            std::enable_if_t<Kind == info::partition_property::partition_equally, int> = 0>
  std::vector<Device> create_sub_devices(std::size_t count) const {
    return detail::from_exported<std::vector<Device>>(partition(Kind, &count, 1));
  }
  template <info::partition_property Kind, typename Device = device, typename Size = std::size_t,
            std::enable_if_t<Kind == info::partition_property::partition_by_counts, int> = 0>
  std::vector<Device> create_sub_devices(const std::vector<std::remove_cv_t<Size>> &counts) const {
    return detail::from_exported<std::vector<Device>>(
        partition(Kind, counts.data(), counts.size()));
  }
  template <
      info::partition_property Kind, typename Device = device,
      std::enable_if_t<Kind == info::partition_property::partition_by_affinity_domain, int> = 0>
  std::vector<Device> create_sub_devices(info::partition_affinity_domain) const {
    return detail::from_exported<std::vector<Device>>(partition(Kind, nullptr, 0));
  }

  template <typename Device = device>
  static std::vector<Device> get_devices(info::device_type type = info::device_type::all) {
    return detail::from_exported<std::vector<Device>>(list_devices(type));
  }

  DPCXX_API bool ext_oneapi_can_access_peer(
      const device &, ext::oneapi::peer_access = ext::oneapi::peer_access::access_supported) const;
  DPCXX_API void ext_oneapi_enable_peer_access(const device &) const;
  DPCXX_API void ext_oneapi_disable_peer_access(const device &) const;

  DPCXX_API bool ext_oneapi_can_build(ext::oneapi::experimental::source_language) const;
  bool ext_oneapi_can_compile(ext::oneapi::experimental::source_language language) const {
    return ext_oneapi_can_build(language);
  }
  DPCXX_API bool
  ext_oneapi_supports_cl_c_version(const ext::oneapi::experimental::cl_version &) const;
  bool ext_oneapi_supports_cl_c_feature(const std::string &name) const {
    return lists_cl_feature(name.c_str());
  }
  bool
  ext_oneapi_supports_cl_extension(const std::string &name,
                                   ext::oneapi::experimental::cl_version *version = nullptr) const {
    return lists_cl_extension(name.c_str(), version);
  }
  template <typename String = std::string> String ext_oneapi_cl_profile() const {
    return detail::from_exported<String>(cl_profile());
  }

private:
  DPCXX_API bool lists_cl_feature(const char *) const;
  DPCXX_API bool lists_cl_extension(const char *, ext::oneapi::experimental::cl_version *) const;
  DPCXX_API detail::list<char> cl_profile() const;
  DPCXX_API detail::list<device> partition(info::partition_property, const std::size_t *counts,
                                           std::size_t size) const;
  DPCXX_API bool lists_extension(const char *) const;
  DPCXX_API static detail::list<device> list_devices(info::device_type);
  DPCXX_API static device select_by_type(info::device_type);
  DPCXX_API static device select_by_score(int (*score)(const void *, const device &),
                                          const void *selector);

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
