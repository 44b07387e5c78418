// The calling work-item's position, without passing an `nd_item` around.
#pragma once

#include <sycl/detail/invokers.hpp>
#include <sycl/nd_item.hpp>

#define SYCL_EXT_ONEAPI_FREE_FUNCTION_QUERIES 1

namespace sycl::ext::oneapi {

namespace this_work_item {

template <int Dimensions> nd_item<Dimensions> get_nd_item() {
#ifdef __SYCL_DEVICE_ONLY__
  return sycl::detail::make_nd_item<Dimensions>(*__dpcxx_launch_info());
#else
  return nd_item<Dimensions>(sycl::detail::internal_tag());
#endif
}
template <int Dimensions> group<Dimensions> get_work_group() {
  return group<Dimensions>(sycl::detail::internal_tag());
}
inline sycl::sub_group get_sub_group() { return sycl::sub_group(sycl::detail::internal_tag()); }

} // namespace this_work_item

/// The extension's earlier names.
namespace experimental {
template <int Dimensions> nd_item<Dimensions> this_nd_item() {
  return this_work_item::get_nd_item<Dimensions>();
}
template <int Dimensions> group<Dimensions> this_group() {
  return this_work_item::get_work_group<Dimensions>();
}
inline sycl::sub_group this_sub_group() { return this_work_item::get_sub_group(); }
} // namespace experimental

using sycl::sub_group;

} // namespace sycl::ext::oneapi
