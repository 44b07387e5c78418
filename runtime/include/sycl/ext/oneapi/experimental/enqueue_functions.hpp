// sycl_ext_oneapi_enqueue_functions: commands as free functions, which make no event.
#pragma once

#include <sycl/detail/command_target.hpp>
#include <sycl/ext/oneapi/device_global.hpp>
#include <sycl/queue.hpp>

#include <cstddef>
#include <type_traits>

#define SYCL_EXT_ONEAPI_ENQUEUE_FUNCTIONS 1

namespace sycl::detail {

/// `rest` is the arguments of a `sycl::kernel`, or the reductions of a function.
template <typename Name, typename Extent, typename Function, typename... Rest>
DPCXX_HIDDEN void enqueue_kernel(command_target target, const Extent &extent,
                                 const Function &function, const Rest &...rest) {
  target.record([&](handler &group) {
    if constexpr (std::is_same_v<Function, kernel>) {
      group.set_args(rest...);
      group.parallel_for(extent, function);
    } else {
      group.parallel_for<Name>(extent, rest..., function);
    }
  });
}

} // namespace sycl::detail

namespace sycl::ext::oneapi::experimental {

template <typename Range, typename Properties = empty_properties_t> class launch_config {
public:
  launch_config(Range extent, Properties settings = {}) : m_range(extent), m_properties(settings) {}

  Range m_range;
  Properties m_properties;
};

template <typename Function> DPCXX_HIDDEN void submit(const queue &target, Function &&function) {
  sycl::detail::command_target(target).record([&](handler &group) { function(group); });
}
template <typename Function>
DPCXX_HIDDEN event submit_with_event(queue target, Function &&function) {
  return target.submit([&](handler &group) { function(group); });
}
// No property of a submission exists.
template <typename Function>
DPCXX_HIDDEN void submit(const queue &target, empty_properties_t, Function &&function) {
  experimental::submit(target, function);
}
template <typename Function>
DPCXX_HIDDEN event submit_with_event(const queue &target, empty_properties_t, Function &&function) {
  return experimental::submit_with_event(target, function);
}

template <typename Name = sycl::detail::no_name, typename Function>
DPCXX_HIDDEN void single_task(sycl::detail::command_target target, const Function &function) {
  target.record([&](handler &group) { group.single_task<Name>(function); });
}
template <typename... Arguments>
void single_task(sycl::detail::command_target target, const kernel &object,
                 const Arguments &...arguments) {
  target.record([&](handler &group) {
    group.set_args(arguments...);
    group.single_task(object);
  });
}

template <typename Name = sycl::detail::no_name, int Dimensions, typename... Rest>
DPCXX_HIDDEN void parallel_for(sycl::detail::command_target target, range<Dimensions> extent,
                               const Rest &...rest) {
  sycl::detail::enqueue_kernel<Name>(target, extent, rest...);
}
template <typename Name = sycl::detail::no_name, int Dimensions, typename... Rest>
DPCXX_HIDDEN void nd_launch(sycl::detail::command_target target, nd_range<Dimensions> extent,
                            const Rest &...rest) {
  sycl::detail::enqueue_kernel<Name>(target, extent, rest...);
}
template <typename Name = sycl::detail::no_name, int Dimensions, typename Properties,
          typename... Rest>
DPCXX_HIDDEN void parallel_for(sycl::detail::command_target target,
                               launch_config<range<Dimensions>, Properties> config,
                               const Rest &...rest) {
  sycl::detail::enqueue_kernel<Name>(target, config.m_range,
                                     sycl::detail::attach(config.m_properties, rest, 0)...);
}
template <typename Name = sycl::detail::no_name, int Dimensions, typename Properties,
          typename... Rest>
DPCXX_HIDDEN void nd_launch(sycl::detail::command_target target,
                            launch_config<nd_range<Dimensions>, Properties> config,
                            const Rest &...rest) {
  sycl::detail::enqueue_kernel<Name>(target, config.m_range,
                                     sycl::detail::attach(config.m_properties, rest, 0)...);
}

DPCXX_API void memcpy(sycl::detail::command_target, void *destination, const void *source,
                      std::size_t size);
DPCXX_API void memset(sycl::detail::command_target, void *destination, int value, std::size_t size);
DPCXX_API void prefetch(sycl::detail::command_target, const void *address, std::size_t size);
DPCXX_API void mem_advise(sycl::detail::command_target, const void *address, std::size_t size,
                          int advice);
template <typename T>
void copy(sycl::detail::command_target target, const T *source, T *destination, std::size_t count) {
  (experimental::memcpy)(target, destination, source, count * sizeof(T));
}
template <typename T>
void fill(sycl::detail::command_target target, T *destination, const T &pattern,
          std::size_t count) {
  target.record([&](handler &group) { group.fill(destination, pattern, count); });
}

DPCXX_API void barrier(sycl::detail::command_target);
DPCXX_API void partial_barrier(sycl::detail::command_target, sycl::detail::event_list);
DPCXX_API void execute_graph(sycl::detail::command_target, const sycl::detail::executable_graph &);

} // namespace sycl::ext::oneapi::experimental
