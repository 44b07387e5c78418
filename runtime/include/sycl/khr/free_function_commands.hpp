// sycl_khr_free_function_commands: Khronos's names for oneAPI's enqueue functions.
#pragma once

#include <sycl/ext/oneapi/experimental/enqueue_functions.hpp>

#define SYCL_KHR_FREE_FUNCTION_COMMANDS 1

namespace sycl::khr {

using ext::oneapi::experimental::copy;
using ext::oneapi::experimental::fill;
using ext::oneapi::experimental::mem_advise;
using ext::oneapi::experimental::memcpy;
using ext::oneapi::experimental::memset;
using ext::oneapi::experimental::prefetch;
using ext::oneapi::experimental::submit;

template <typename Function>
DPCXX_HIDDEN event submit_tracked(const queue &target, Function &&function) {
  return ext::oneapi::experimental::submit_with_event(target, function);
}

template <typename... Rest>
DPCXX_HIDDEN void launch_task(sycl::detail::command_target target, const Rest &...rest) {
  ext::oneapi::experimental::single_task(target, rest...);
}

// Not templates in the dimensions, so that a range can be a number or a braced list.
#define DPCXX_LAUNCHES(plain, grouped, Dimensions)                                                 \
  template <typename... Rest>                                                                      \
  DPCXX_HIDDEN void plain(sycl::detail::command_target target, range<Dimensions> extent,           \
                          const Rest &...rest) {                                                   \
    sycl::detail::enqueue_kernel<sycl::detail::no_name>(target, extent, rest...);                  \
  }                                                                                                \
  template <typename... Rest>                                                                      \
  DPCXX_HIDDEN void grouped(sycl::detail::command_target target, range<Dimensions> extent,         \
                            range<Dimensions> size, const Rest &...rest) {                         \
    sycl::detail::enqueue_kernel<sycl::detail::no_name>(                                           \
        target, nd_range<Dimensions>(extent, size), rest...);                                      \
  }
DPCXX_LAUNCHES(launch, launch_grouped, 1)
DPCXX_LAUNCHES(launch, launch_grouped, 2)
DPCXX_LAUNCHES(launch, launch_grouped, 3)
DPCXX_LAUNCHES(launch_reduce, launch_grouped_reduce, 1)
DPCXX_LAUNCHES(launch_reduce, launch_grouped_reduce, 2)
DPCXX_LAUNCHES(launch_reduce, launch_grouped_reduce, 3)
#undef DPCXX_LAUNCHES

/// One side is an accessor.
template <typename Source, typename Destination>
void copy(sycl::detail::command_target target, Source source, Destination destination) {
  target.record([&](handler &group) { group.copy(source, destination); });
}
template <typename Accessor, typename T>
void fill(sycl::detail::command_target target, const Accessor &destination, const T &value) {
  target.record([&](handler &group) { group.fill(destination, value); });
}
template <typename Accessor>
void update_host(sycl::detail::command_target target, const Accessor &source) {
  target.record([&](handler &group) { group.update_host(source); });
}

inline void command_barrier(sycl::detail::command_target target) {
  ext::oneapi::experimental::barrier(target);
}
inline void event_barrier(sycl::detail::command_target target, sycl::detail::event_list events) {
  ext::oneapi::experimental::partial_barrier(target, events);
}

} // namespace sycl::khr
