#pragma once

#include <sycl/context.hpp>
#include <sycl/device.hpp>
#include <sycl/event.hpp>
#include <sycl/handler.hpp>
#include <sycl/properties.hpp>

#include <cstddef>
#include <initializer_list>
#include <type_traits>
#include <vector>

#define SYCL_EXT_ONEAPI_QUEUE_EMPTY 1
#define SYCL_KHR_QUEUE_EMPTY_QUERY 1
#define SYCL_KHR_QUEUE_FLUSH 1

namespace dpcxx::runtime {
struct QueueOwner;
} // namespace dpcxx::runtime

namespace sycl {

class queue : public detail::handle<queue, dpcxx::runtime::QueueOwner> {
  using events = detail::event_list;
  template <typename T, typename Properties> using global = handler::global<T, Properties>;
  template <typename T> using element_of = std::remove_all_extents_t<T>;

public:
  using handle::handle;
  DPCXX_API explicit queue(const property_list & = {});
  DPCXX_API explicit queue(const device &, const property_list & = {});
  DPCXX_API explicit queue(const context &, const device &, const property_list & = {});

  // Templates, so that `async_handler` is instantiated only on use.
  template <typename = void>
  explicit queue(const async_handler &on_error, const property_list &properties = {})
      : queue(device(), on_error, properties) {}
  template <typename = void>
  explicit queue(const device &target, const async_handler &on_error,
                 const property_list &properties = {})
      : queue(target.get_platform().khr_get_default_context(), target, on_error, properties) {}
  template <typename = void>
  explicit queue(const context &owner, const device &target, const async_handler &on_error,
                 const property_list &properties = {})
      : queue(detail::refer_to(on_error), owner, target, properties) {}

  template <typename Selector, detail::if_device_selector<Selector> = 0>
  explicit queue(const Selector &selector, const property_list &properties = {})
      : queue(device(selector), properties) {}
  template <typename Selector, detail::if_device_selector<Selector> = 0>
  explicit queue(const Selector &selector, const async_handler &on_error,
                 const property_list &properties = {})
      : queue(device(selector), on_error, properties) {}
  template <typename Selector, detail::if_device_selector<Selector> = 0>
  explicit queue(const context &owner, const Selector &selector,
                 const property_list &properties = {})
      : queue(owner, device(selector), properties) {}
  template <typename Selector, detail::if_device_selector<Selector> = 0>
  explicit queue(const context &owner, const Selector &selector, const async_handler &on_error,
                 const property_list &properties = {})
      : queue(owner, device(selector), on_error, properties) {}

  DPCXX_API backend get_backend() const noexcept;
  DPCXX_API context get_context() const;
  DPCXX_API device get_device() const;
  DPCXX_API bool is_in_order() const;

  template <typename Param> typename Param::return_type get_info() const { return query(Param()); }
  template <typename Param> typename Param::return_type get_backend_info() const {
    return Param::query(*this);
  }
  template <typename Property> bool has_property() const noexcept {
    return properties().has_property<Property>();
  }
  template <typename Property> Property get_property() const {
    return properties().get_property<Property>();
  }

  template <typename Function> DPCXX_HIDDEN event submit(Function function) {
    return submit_erased(call<Function>, __builtin_addressof(function));
  }
  /// Falling back to the secondary queue is optional, and never happens.
  template <typename Function> DPCXX_HIDDEN event submit(Function function, const queue &) {
    return submit_erased(call<Function>, __builtin_addressof(function));
  }

  DPCXX_API void wait();
  DPCXX_API void wait_and_throw();
  DPCXX_API void throw_asynchronous();

  template <typename Name = detail::no_name, typename Function>
  DPCXX_HIDDEN event single_task(const Function &function) {
    return launch(detail::make_kernel<Name, detail::single_task_invoker>(function), {});
  }
  template <typename Name = detail::no_name, typename Function>
  DPCXX_HIDDEN event single_task(events dependencies, const Function &function) {
    return launch(detail::make_kernel<Name, detail::single_task_invoker>(function), {},
                  dependencies);
  }
  template <typename Name = detail::no_name, typename List, typename Function>
  DPCXX_HIDDEN event single_task(const detail::syclex::properties<List> &list,
                                 const Function &function) {
    return single_task<Name>(detail::attach(list, function, 0));
  }
  template <typename Name = detail::no_name, typename List, typename Function>
  DPCXX_HIDDEN event single_task(events dependencies, const detail::syclex::properties<List> &list,
                                 const Function &function) {
    return single_task<Name>(dependencies, detail::attach(list, function, 0));
  }

  template <typename Name = detail::no_name, int Dimensions, typename Function>
  DPCXX_HIDDEN event parallel_for(range<Dimensions> extent, const Function &function) {
    return launch(detail::make_kernel<Name, detail::range_invoker<Dimensions>>(function),
                  detail::shape_of(extent));
  }
  template <typename Name = detail::no_name, int Dimensions, typename Function>
  DPCXX_HIDDEN event parallel_for(nd_range<Dimensions> extent, const Function &function) {
    return launch(detail::make_kernel<Name, detail::nd_range_invoker<Dimensions>>(function),
                  detail::shape_of(extent));
  }

  // `rest` is optional dependencies, any number of reductions, then the function.
  template <typename Name = detail::no_name, typename... Rest>
  DPCXX_HIDDEN event parallel_for(detail::range_argument<1> extent, const Rest &...rest) {
    return dispatch<Name>(extent.get(), rest...);
  }
  template <typename Name = detail::no_name, typename... Rest>
  DPCXX_HIDDEN event parallel_for(detail::range_argument<2> extent, const Rest &...rest) {
    return dispatch<Name>(extent.get(), rest...);
  }
  template <typename Name = detail::no_name, typename... Rest>
  DPCXX_HIDDEN event parallel_for(detail::range_argument<3> extent, const Rest &...rest) {
    return dispatch<Name>(extent.get(), rest...);
  }
  template <typename Name = detail::no_name, int Dimensions, typename... Rest>
  DPCXX_HIDDEN event parallel_for(nd_range<Dimensions> extent, const Rest &...rest) {
    return dispatch<Name>(extent, rest...);
  }

  // A braced list of dependencies cannot be deduced as a part of `rest`.
  template <typename Name = detail::no_name, typename... Rest>
  DPCXX_HIDDEN event parallel_for(detail::range_argument<1> extent,
                                  std::initializer_list<event> dependencies, const Rest &...rest) {
    return dispatch<Name>(extent.get(), dependencies, rest...);
  }
  template <typename Name = detail::no_name, typename... Rest>
  DPCXX_HIDDEN event parallel_for(detail::range_argument<2> extent,
                                  std::initializer_list<event> dependencies, const Rest &...rest) {
    return dispatch<Name>(extent.get(), dependencies, rest...);
  }
  template <typename Name = detail::no_name, typename... Rest>
  DPCXX_HIDDEN event parallel_for(detail::range_argument<3> extent,
                                  std::initializer_list<event> dependencies, const Rest &...rest) {
    return dispatch<Name>(extent.get(), dependencies, rest...);
  }
  template <typename Name = detail::no_name, int Dimensions, typename... Rest>
  DPCXX_HIDDEN event parallel_for(nd_range<Dimensions> extent,
                                  std::initializer_list<event> dependencies, const Rest &...rest) {
    return dispatch<Name>(extent, dependencies, rest...);
  }

  DPCXX_API event memcpy(void *destination, const void *source, std::size_t size, events = {});
  DPCXX_API event memset(void *destination, int value, std::size_t size, events = {});
  DPCXX_API event prefetch(const void *address, std::size_t size, events = {});
  DPCXX_API event mem_advise(const void *address, std::size_t size, int advice, events = {});
  template <typename T>
  event copy(const T *source, T *destination, std::size_t count, events dependencies = {}) {
    return (memcpy)(destination, source, count * sizeof(T), dependencies);
  }
  template <typename T>
  event fill(void *destination, const T &pattern, std::size_t count, events dependencies = {}) {
    return fill_memory(destination, __builtin_addressof(pattern), sizeof(T), count, dependencies);
  }

  DPCXX_API event ext_oneapi_memcpy2d(void *destination, std::size_t destination_pitch,
                                      const void *source, std::size_t source_pitch,
                                      std::size_t width, std::size_t height, events = {});
  DPCXX_API event ext_oneapi_memset2d(void *destination, std::size_t pitch, int value,
                                      std::size_t width, std::size_t height, events = {});
  template <typename T>
  event ext_oneapi_copy2d(const T *source, std::size_t source_pitch, T *destination,
                          std::size_t destination_pitch, std::size_t width, std::size_t height,
                          events dependencies = {}) {
    return after(dependencies, [&](handler &group) {
      group.ext_oneapi_copy2d(source, source_pitch, destination, destination_pitch, width, height);
    });
  }
  template <typename T>
  event ext_oneapi_fill2d(void *destination, std::size_t pitch, const T &pattern, std::size_t width,
                          std::size_t height, events dependencies = {}) {
    return after(dependencies, [&](handler &group) {
      group.ext_oneapi_fill2d(destination, pitch, pattern, width, height);
    });
  }

  /// One side is a placeholder accessor or a `device_global`.
  template <typename Source, typename Destination>
  event copy(Source &&source, Destination &&destination) {
    return submit([&](handler &group) { group.copy(source, destination); });
  }
  template <typename Accessor, typename T> event fill(const Accessor &destination, const T &value) {
    return submit([&](handler &group) { group.fill(destination, value); });
  }
  DPCXX_API event update_host(const detail::accessor_handle &);

  template <typename T, typename Properties>
  event memcpy(global<T, Properties> &destination, const void *source, std::size_t size = sizeof(T),
               std::size_t offset = 0, events dependencies = {}) {
    return after(dependencies,
                 [&](handler &group) { group.memcpy(destination, source, size, offset); });
  }
  template <typename T, typename Properties>
  event memcpy(void *destination, const global<T, Properties> &source, std::size_t size = sizeof(T),
               std::size_t offset = 0, events dependencies = {}) {
    return after(dependencies,
                 [&](handler &group) { group.memcpy(destination, source, size, offset); });
  }
  template <typename T, typename Properties>
  event copy(const element_of<T> *source, global<T, Properties> &destination, std::size_t count,
             std::size_t start = 0, events dependencies = {}) {
    return after(dependencies,
                 [&](handler &group) { group.copy(source, destination, count, start); });
  }
  template <typename T, typename Properties>
  event copy(const global<T, Properties> &source, element_of<T> *destination, std::size_t count,
             std::size_t start = 0, events dependencies = {}) {
    return after(dependencies,
                 [&](handler &group) { group.copy(source, destination, count, start); });
  }

  DPCXX_API event ext_oneapi_submit_barrier();
  DPCXX_API event ext_oneapi_submit_barrier(events);
  /// Whether all commands have completed.
  DPCXX_API bool khr_empty() const;
  bool ext_oneapi_empty() const { return khr_empty(); }
  /// Commands start without this.
  void khr_flush() const {}

  DPCXX_API event ext_oneapi_graph(const detail::executable_graph &, events = {});
  DPCXX_API ext::oneapi::experimental::queue_state ext_oneapi_get_state() const;
  template <typename Graph = ext::oneapi::experimental::command_graph<>>
  Graph ext_oneapi_get_graph() const {
    return Graph(detail::from_state, recording_graph());
  }

private:
  DPCXX_API queue(const detail::handler_ref &, const context &, const device &,
                  const property_list &);

  template <typename Function> DPCXX_HIDDEN static void call(void *function, handler &group) {
    (*static_cast<Function *>(function))(group);
  }

  template <typename Function> event after(events dependencies, const Function &function) {
    return submit([&](handler &group) {
      group.depends_on(dependencies);
      function(group);
    });
  }

  template <typename Name, typename Extent, typename Function>
  DPCXX_HIDDEN event dispatch(const Extent &extent, const Function &function) {
    return parallel_for<Name>(extent, function);
  }
  template <typename Name, typename Extent, typename First, typename Second, typename... Rest>
  DPCXX_HIDDEN event dispatch(const Extent &extent, const First &first, const Second &second,
                              const Rest &...rest) {
    return submit([&](handler &group) {
      if constexpr (std::is_convertible_v<const First &, events>) {
        group.depends_on(first);
        group.dispatch<Name>(extent, second, rest...);
      } else {
        group.dispatch<Name>(extent, first, second, rest...);
      }
    });
  }

  DPCXX_API event submit_erased(void (*call)(void *function, handler &), void *function);
  DPCXX_API event launch(const detail::kernel_closure &, const detail::launch_shape &, events = {});
  DPCXX_API event fill_memory(void *destination, const void *pattern, std::size_t size,
                              std::size_t count, events);
  DPCXX_API std::shared_ptr<void> recording_graph() const;
  context query(info::queue::context) const { return get_context(); }
  device query(info::queue::device) const { return get_device(); }
  DPCXX_API const property_list &properties() const noexcept;
};

} // namespace sycl

template <> struct std::hash<sycl::queue> : sycl::detail::handle_hash<sycl::queue> {};
