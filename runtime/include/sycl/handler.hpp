#pragma once

#include <sycl/accessor.hpp>
#include <sycl/detail/kernel_launch.hpp>
#include <sycl/detail/reduction_kernel.hpp>
#include <sycl/event.hpp>
#include <sycl/interop_handle.hpp>
#include <sycl/specialization_id.hpp>

#include <cstddef>
#include <memory>
#include <tuple>
#include <type_traits>
#include <utility>

#define SYCL_EXT_ONEAPI_ENQUEUE_BARRIER 1
#define SYCL_EXT_ONEAPI_ENQUEUE_NATIVE_COMMAND 1
#define SYCL_EXT_ONEAPI_MEMCPY2D 1

namespace dpcxx::runtime {
class CommandGroup;
} // namespace dpcxx::runtime

namespace sycl {

namespace ext::oneapi::experimental {
template <typename T, typename Properties> class device_global;
} // namespace ext::oneapi::experimental

namespace detail {
/// OpenCL's handles are pointers too.
template <typename T>
inline constexpr bool is_usm_argument =
    std::is_pointer_v<T> && !std::is_same_v<T, _cl_mem *> && !std::is_same_v<T, _cl_sampler *>;
} // namespace detail

class handler {
  template <typename T, typename Properties>
  using global = ext::oneapi::experimental::device_global<T, Properties>;
  template <typename T> using element_of = std::remove_all_extents_t<T>;

public:
  handler() = delete;
  handler(const handler &) = delete;
  handler &operator=(const handler &) = delete;

  DPCXX_API void require(const detail::accessor_handle &placeholder);
  DPCXX_API void require(const detail::dynamic_parameter_base &);
  DPCXX_API void depends_on(detail::event_list);

  DPCXX_API void use_kernel_bundle(const kernel_bundle<bundle_state::executable> &);
  template <auto &Id> void set_specialization_constant(detail::specialization_value_t<Id> value) {
    set_specialization_value(&Id, __builtin_addressof(value), sizeof(value));
  }
  template <auto &Id> detail::specialization_value_t<Id> get_specialization_constant() const {
    return detail::copy_of<detail::specialization_value_t<Id>>(specialization_value(&Id));
  }

  template <typename Name = detail::no_name, typename Function>
  DPCXX_HIDDEN void single_task(const Function &function) {
    launch(detail::make_kernel<Name, detail::single_task_invoker>(function), {});
  }

  template <typename Name = detail::no_name, int Dimensions, typename Function>
  DPCXX_HIDDEN void parallel_for(range<Dimensions> extent, const Function &function) {
    launch(detail::make_kernel<Name, detail::range_invoker<Dimensions>>(function),
           detail::shape_of(extent));
  }
  template <typename Name = detail::no_name, int Dimensions, typename Function>
  DPCXX_HIDDEN void parallel_for(nd_range<Dimensions> extent, const Function &function) {
    launch(detail::make_kernel<Name, detail::nd_range_invoker<Dimensions>>(function),
           detail::shape_of(extent));
  }
  template <typename Name = detail::no_name, typename Function, int Dimensions>
  DPCXX_HIDDEN void parallel_for(range<Dimensions> extent, id<Dimensions> offset,
                                 const Function &function) {
    auto shape = detail::shape_of(nd_range<Dimensions>(extent, extent, offset));
    shape.kind = detail::launch_kind::range;
    launch(detail::make_kernel<Name, detail::range_invoker<Dimensions>>(function), shape);
  }

  // `rest` is any number of reductions, then the function.
  template <typename Name = detail::no_name, typename... Rest>
  DPCXX_HIDDEN void parallel_for(detail::range_argument<1> extent, const Rest &...rest) {
    dispatch<Name>(extent.get(), rest...);
  }
  template <typename Name = detail::no_name, typename... Rest>
  DPCXX_HIDDEN void parallel_for(detail::range_argument<2> extent, const Rest &...rest) {
    dispatch<Name>(extent.get(), rest...);
  }
  template <typename Name = detail::no_name, typename... Rest>
  DPCXX_HIDDEN void parallel_for(detail::range_argument<3> extent, const Rest &...rest) {
    dispatch<Name>(extent.get(), rest...);
  }
  template <typename Name = detail::no_name, int Dimensions, typename... Rest>
  DPCXX_HIDDEN void parallel_for(nd_range<Dimensions> extent, const Rest &...rest) {
    dispatch<Name>(extent, rest...);
  }

  template <typename Name = detail::no_name, typename Function, int Dimensions>
  DPCXX_HIDDEN void parallel_for_work_group(range<Dimensions> groups, const Function &function) {
    auto shape = detail::shape_of(groups);
    shape.kind = detail::launch_kind::work_groups;
    launch(detail::make_kernel<Name, detail::work_group_invoker<Dimensions>>(function), shape);
  }
  template <typename Name = detail::no_name, typename Function, int Dimensions>
  DPCXX_HIDDEN void parallel_for_work_group(range<Dimensions> groups, range<Dimensions> size,
                                            const Function &function) {
    launch(detail::make_kernel<Name, detail::work_group_invoker<Dimensions>>(function),
           detail::shape_of(nd_range<Dimensions>(groups * size, size)));
  }

  // With properties. `parallel_for` takes them as the first of `rest`.
  template <typename Name = detail::no_name, typename List, typename Function>
  DPCXX_HIDDEN void single_task(const detail::syclex::properties<List> &list,
                                const Function &function) {
    single_task<Name>(detail::attach(list, function, 0));
  }
  template <typename Name = detail::no_name, int Dimensions, typename List, typename Function>
  DPCXX_HIDDEN void parallel_for_work_group(range<Dimensions> groups,
                                            const detail::syclex::properties<List> &list,
                                            const Function &function) {
    parallel_for_work_group<Name>(groups, detail::attach(list, function, 0));
  }
  template <typename Name = detail::no_name, int Dimensions, typename List, typename Function>
  DPCXX_HIDDEN void parallel_for_work_group(range<Dimensions> groups, range<Dimensions> size,
                                            const detail::syclex::properties<List> &list,
                                            const Function &function) {
    parallel_for_work_group<Name>(groups, size, detail::attach(list, function, 0));
  }

  // These take only kernels from `make_kernel`, and must throw for all others.
  void single_task(const kernel &object) { launch_foreign(object, {}); }
  template <int Dimensions> void parallel_for(range<Dimensions> extent, const kernel &object) {
    launch_foreign(object, detail::shape_of(extent));
  }
  template <int Dimensions> void parallel_for(nd_range<Dimensions> extent, const kernel &object) {
    launch_foreign(object, detail::shape_of(extent));
  }
  template <typename T> void set_arg(int index, const T &value) {
    if constexpr (std::is_base_of_v<detail::accessor_handle, T>) {
      set_accessor_argument(index, value);
    } else if constexpr (std::is_base_of_v<detail::dynamic_parameter_base, T>) {
      set_dynamic_argument(index, value);
    } else {
      static_assert(std::is_trivially_copyable_v<T>, "a kernel argument is copied as bytes");
      set_value_argument(index, __builtin_addressof(value), sizeof(T), detail::is_usm_argument<T>);
    }
  }
  template <typename... T> void set_args(const T &...values) {
    [[maybe_unused]] int index = 0;
    (set_arg(index++, values), ...);
  }

  template <typename Function> DPCXX_HIDDEN void host_task(Function &&function) {
    run_on_host(
        new detail::host_function_for<std::decay_t<Function>>(std::forward<Function>(function)),
        &__dso_handle);
  }

  /// The function puts work into the native queue, behind the command's dependencies.
  template <typename Function>
  DPCXX_HIDDEN void ext_codeplay_enqueue_native_command(Function &&function) {
    run_native(
        new detail::host_function_for<std::decay_t<Function>>(std::forward<Function>(function)),
        &__dso_handle);
  }
  DPCXX_API void ext_oneapi_graph(const detail::executable_graph &);

  DPCXX_API void memcpy(void *destination, const void *source, std::size_t size);
  DPCXX_API void memset(void *destination, int value, std::size_t size);
  DPCXX_API void prefetch(const void *address, std::size_t size);
  DPCXX_API void mem_advise(const void *address, std::size_t size, int advice);
  template <typename T> void copy(const T *source, T *destination, std::size_t count) {
    (memcpy)(destination, source, count * sizeof(T));
  }
  template <typename T> void fill(void *destination, const T &pattern, std::size_t count) {
    fill_memory(destination, __builtin_addressof(pattern), sizeof(T), count);
  }

  // Pitches and widths count bytes, or elements where there is a `T`.
  DPCXX_API void ext_oneapi_memcpy2d(void *destination, std::size_t destination_pitch,
                                     const void *source, std::size_t source_pitch,
                                     std::size_t width, std::size_t height);
  DPCXX_API void ext_oneapi_memset2d(void *destination, std::size_t pitch, int value,
                                     std::size_t width, std::size_t height);
  template <typename T>
  void ext_oneapi_copy2d(const T *source, std::size_t source_pitch, T *destination,
                         std::size_t destination_pitch, std::size_t width, std::size_t height) {
    ext_oneapi_memcpy2d(destination, destination_pitch * sizeof(T), source,
                        source_pitch * sizeof(T), width * sizeof(T), height);
  }
  template <typename T>
  void ext_oneapi_fill2d(void *destination, std::size_t pitch, const T &pattern, std::size_t width,
                         std::size_t height) {
    fill_rows(destination, pitch, __builtin_addressof(pattern), sizeof(T), width, height);
  }

  DPCXX_API void copy(const detail::accessor_handle &source, void *destination);
  DPCXX_API void copy(const void *source, const detail::accessor_handle &destination);
  DPCXX_API void copy(const detail::accessor_handle &source,
                      const detail::accessor_handle &destination);
  template <typename T>
  void copy(const detail::accessor_handle &source, std::shared_ptr<T> destination) {
    copy(source, destination.get());
    keep_alive(std::move(destination));
  }
  template <typename T>
  void copy(std::shared_ptr<T> source, const detail::accessor_handle &destination) {
    copy(source.get(), destination);
    keep_alive(std::move(source));
  }
  DPCXX_API void update_host(const detail::accessor_handle &);
  template <typename T, int Dimensions, access_mode Mode, target Target,
            access::placeholder IsPlaceholder>
  void fill(const accessor<T, Dimensions, Mode, Target, IsPlaceholder> &destination,
            const std::remove_cv_t<T> &value) {
    static_assert(Mode != access_mode::read, "a read-only accessor cannot be filled");
    fill_accessor(destination, __builtin_addressof(value));
  }

  template <typename T, typename Properties>
  void memcpy(global<T, Properties> &destination, const void *source, std::size_t size = sizeof(T),
              std::size_t offset = 0) {
    (memcpy)(address_in(__builtin_addressof(destination), sizeof(T), offset, size), source, size);
  }
  template <typename T, typename Properties>
  void memcpy(void *destination, const global<T, Properties> &source, std::size_t size = sizeof(T),
              std::size_t offset = 0) {
    (memcpy)(destination, address_in(__builtin_addressof(source), sizeof(T), offset, size), size);
  }
  template <typename T, typename Properties>
  void copy(const element_of<T> *source, global<T, Properties> &destination,
            std::size_t count = sizeof(T) / sizeof(element_of<T>), std::size_t start = 0) {
    (memcpy)(destination, source, count * sizeof(*source), start * sizeof(*source));
  }
  template <typename T, typename Properties>
  void copy(const global<T, Properties> &source, element_of<T> *destination,
            std::size_t count = sizeof(T) / sizeof(element_of<T>), std::size_t start = 0) {
    (memcpy)(destination, source, count * sizeof(*destination), start * sizeof(*destination));
  }

  /// Later commands of the queue wait for all earlier ones, or for the given events.
  DPCXX_API void ext_oneapi_barrier();
  DPCXX_API void ext_oneapi_barrier(detail::event_list);

private:
  friend class dpcxx::runtime::CommandGroup;
  friend class queue;
  friend dpcxx::runtime::CommandGroup &group_of(handler &self) { return self.m_group; }
  explicit handler(dpcxx::runtime::CommandGroup &group) : m_group(group) {}

  template <typename Name, typename Extent, typename Function>
  DPCXX_HIDDEN void dispatch(const Extent &extent, const Function &function) {
    parallel_for<Name>(extent, function);
  }
  template <typename Name, typename Extent>
  void dispatch(const Extent &extent, const kernel &object) {
    parallel_for(extent, object);
  }
  template <typename Name, typename Extent, typename Function>
  DPCXX_HIDDEN void dispatch(const Extent &extent, const id<Extent::dimensions> &offset,
                             const Function &function) {
    parallel_for<Name>(extent, offset, function);
  }
  template <typename Name, typename Extent, typename List, typename... Rest>
  DPCXX_HIDDEN void dispatch(const Extent &extent, const detail::syclex::properties<List> &list,
                             const Rest &...rest) {
    dispatch<Name>(extent, detail::attach(list, rest, 0)...);
  }
  template <typename Name, typename Extent, typename First, typename... Rest,
            typename = typename First::totals>
  DPCXX_HIDDEN void dispatch(const Extent &extent, const First &first, const Rest &...rest) {
    reduce<Name>(extent, std::index_sequence_for<Rest...>(), first, rest...);
  }

  /// `Indices` are those of the reductions, which come before the function.
  template <typename Name, typename Extent, std::size_t... Indices, typename... Arguments>
  DPCXX_HIDDEN void reduce(const Extent &extent, std::index_sequence<Indices...> indices,
                           const Arguments &...arguments) {
    using types = std::tuple<Arguments...>;
    using function = std::tuple_element_t<sizeof...(Indices), types>;
    using closure = detail::reduction_closure<function, decltype(indices),
                                              std::tuple_element_t<Indices, types>...>;
    const void *const erased[] = {__builtin_addressof(arguments)...};
    const closure object = {
        {},
        *static_cast<const function *>(erased[sizeof...(Indices)]),
        {{*static_cast<const std::tuple_element_t<Indices, types> *>(erased[Indices])}...}};
    launch_reduction(
        detail::make_kernel<Name, detail::reduction_invoker<Extent>, closure, function>(object),
        detail::shape_of(extent), closure::needs());
  }

  DPCXX_API void launch(const detail::kernel_closure &, const detail::launch_shape &);
  DPCXX_API void launch_reduction(const detail::kernel_closure &, const detail::launch_shape &,
                                  const detail::reduction_needs &);
  DPCXX_API void launch_foreign(const kernel &, const detail::launch_shape &);
  DPCXX_API void set_accessor_argument(int index, const detail::accessor_handle &);
  DPCXX_API void set_value_argument(int index, const void *value, std::size_t size,
                                    bool is_pointer);
  DPCXX_API void set_dynamic_argument(int index, const detail::dynamic_parameter_base &);
  /// The command deletes the function. Closing the library waits for it.
  DPCXX_API void run_on_host(detail::host_function *, const void *library);
  DPCXX_API void run_native(detail::host_function *, const void *library);
  DPCXX_API void fill_memory(void *destination, const void *pattern, std::size_t size,
                             std::size_t count);
  DPCXX_API void fill_rows(void *destination, std::size_t pitch, const void *pattern,
                           std::size_t size, std::size_t width, std::size_t height);
  DPCXX_API void fill_accessor(const detail::accessor_handle &, const void *value);
  DPCXX_API void keep_alive(std::shared_ptr<const void>);
  /// The device's address of `size` bytes at `offset` in a `device_global`.
  DPCXX_API void *address_in(const void *variable, std::size_t variable_size, std::size_t offset,
                             std::size_t size);
  DPCXX_API void set_specialization_value(const void *id, const void *value, std::size_t size);
  DPCXX_API const void *specialization_value(const void *id) const;

  dpcxx::runtime::CommandGroup &m_group;
};

} // namespace sycl
