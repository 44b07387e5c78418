// sycl_ext_oneapi_forward_progress: what a device guarantees. The properties are with the others
// of kernels.
#pragma once

#include <sycl/detail/launch_options.hpp>

#include <vector>

#define SYCL_EXT_ONEAPI_FORWARD_PROGRESS 1

namespace sycl::detail {

DPCXX_API syclex::forward_progress_guarantee best_progress(const device &,
                                                           syclex::execution_scope threads);

template <syclex::execution_scope Threads, syclex::execution_scope Scope,
          typename Guarantee = syclex::forward_progress_guarantee>
struct progress_capabilities {
  static_assert(Scope > Threads, "threads are coordinated within a larger scope");
  using return_type = std::vector<Guarantee>;
  static return_type query(const device &self) {
    return_type all;
    for (int each = int(Guarantee::weakly_parallel); each >= int(best_progress(self, Threads));
         --each)
      all.push_back(Guarantee(each));
    return all;
  }
};

} // namespace sycl::detail

namespace sycl::ext::oneapi::experimental::info::device {
template <execution_scope Scope>
using work_group_progress_capabilities =
    sycl::detail::progress_capabilities<execution_scope::work_group, Scope>;
template <execution_scope Scope>
using sub_group_progress_capabilities =
    sycl::detail::progress_capabilities<execution_scope::sub_group, Scope>;
template <execution_scope Scope>
using work_item_progress_capabilities =
    sycl::detail::progress_capabilities<execution_scope::work_item, Scope>;
} // namespace sycl::ext::oneapi::experimental::info::device
