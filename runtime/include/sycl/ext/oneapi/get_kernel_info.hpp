// Questions about a kernel: by its name, and for a launch on a queue.
#pragma once

#include <sycl/kernel_bundle.hpp>
#include <sycl/queue.hpp>

#define SYCL_EXT_ONEAPI_GET_KERNEL_INFO 1
#define SYCL_EXT_ONEAPI_LAUNCH_QUERIES 1

namespace sycl::detail {

DPCXX_API std::size_t concurrent_groups(const kernel &, const device &, std::size_t group_size,
                                        std::size_t local_memory_size);

template <typename Name> DPCXX_HIDDEN kernel kernel_named(const context &owner) {
  return get_kernel_bundle<Name, bundle_state::executable>(owner).template get_kernel<Name>();
}

} // namespace sycl::detail

namespace sycl::ext::oneapi {

template <typename Name, typename Param>
typename Param::return_type get_kernel_info(const context &owner) {
  return sycl::detail::kernel_named<Name>(owner).template get_info<Param>();
}
template <typename Name, typename Param>
typename Param::return_type get_kernel_info(const context &owner, const device &target) {
  return sycl::detail::kernel_named<Name>(owner).template get_info<Param>(target);
}
template <typename Name, typename Param>
typename Param::return_type get_kernel_info(const queue &on) {
  return get_kernel_info<Name, Param>(on.get_context(), on.get_device());
}

namespace experimental::info::kernel_queue_specific {

struct max_work_group_size {
  using return_type = std::size_t;
  static return_type query(const sycl::kernel &self, const queue &on) {
    return self.get_info<sycl::info::kernel_device_specific::work_group_size>(on.get_device());
  }
};

template <int Dimensions> struct max_work_item_sizes {
  using return_type = id<Dimensions>;
  static return_type query(const sycl::kernel &self, const queue &on) {
    auto sizes =
        sycl::detail::limits_of<return_type>(sycl::detail::max_work_items, on.get_device());
    const std::size_t limit = max_work_group_size::query(self, on);
    for (int dimension = 0; dimension < Dimensions; ++dimension)
      sizes[dimension] = sizes[dimension] < limit ? sizes[dimension] : limit;
    return sizes;
  }
};

/// Of a launch with `use_root_sync`. 0 if work-groups of this size cannot run.
struct max_num_work_groups {
  using return_type = std::size_t;
  template <int Dimensions>
  static return_type query(const sycl::kernel &self, const queue &on, const range<Dimensions> &size,
                           std::size_t local_memory_size) {
    return query(self, on, size.size(), local_memory_size);
  }
  static return_type query(const sycl::kernel &self, const queue &on, std::size_t size,
                           std::size_t local_memory_size) {
    return sycl::detail::concurrent_groups(self, on.get_device(), size, local_memory_size);
  }
};

struct max_sub_group_size {
  using return_type = std::uint32_t;
  template <int Dimensions>
  static return_type query(const sycl::kernel &self, const queue &on, const range<Dimensions> &) {
    return self.get_info<sycl::info::kernel_device_specific::max_sub_group_size>(on.get_device());
  }
};

struct num_sub_groups {
  using return_type = std::uint32_t;
  template <int Dimensions>
  static return_type query(const sycl::kernel &self, const queue &on,
                           const range<Dimensions> &size) {
    const std::size_t width = max_sub_group_size::query(self, on, size);
    return static_cast<return_type>((size.size() + width - 1) / width);
  }
};

} // namespace experimental::info::kernel_queue_specific
} // namespace sycl::ext::oneapi
