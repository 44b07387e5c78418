// How a kernel's properties reach the compiler and the runtime.
#pragma once

#include <sycl/detail/forward.hpp>
#include <sycl/ext/oneapi/kernel_properties/properties.hpp>

namespace sycl::detail {

namespace syclex = ext::oneapi::experimental;

/// What the properties ask of a launch.
struct launch_options {
  /// At the start of the launch's local memory.
  std::size_t scratch_size = 0;
  /// By axis, fastest first.
  std::size_t max_local[3] = {SIZE_MAX, SIZE_MAX, SIZE_MAX}, max_local_linear = SIZE_MAX;
  /// All work-groups must run at the same time.
  bool is_cooperative = false;
  /// By the `execution_scope` of the threads.
  syclex::forward_progress_guarantee progress[3] = {
      syclex::forward_progress_guarantee::weakly_parallel,
      syclex::forward_progress_guarantee::weakly_parallel,
      syclex::forward_progress_guarantee::weakly_parallel};

  template <typename Value> void add(const Value &) {
    static_assert(std::is_base_of_v<kernel_property_key, key_of_t<Value>>,
                  "this is no property of a kernel");
  }
  void add(syclex::work_group_scratch_size scratch) { scratch_size = scratch.size; }
  void add(syclex::use_root_sync_key::value_t) { is_cooperative = true; }
  template <std::size_t Size> void add(syclex::max_linear_work_group_size_key::value_t<Size>) {
    max_local_linear = Size;
  }
  template <std::size_t... Sizes> void add(syclex::max_work_group_size_key::value_t<Sizes...>) {
    std::size_t axis = sizeof...(Sizes);
    ((max_local[--axis] = Sizes), ...);
  }
  template <typename Key, typename Guarantee, syclex::execution_scope Scope>
  void add(syclex::property_value<Key, Guarantee,
                                  std::integral_constant<syclex::execution_scope, Scope>>) {
    progress[int(Key::threads_scope)] = Guarantee::value;
    is_cooperative |= Scope == syclex::execution_scope::root_group &&
                      Guarantee::value == syclex::forward_progress_guarantee::concurrent;
  }
};

template <typename Function, typename = void> inline constexpr bool has_properties = false;
template <typename Function>
inline constexpr bool has_properties<
    Function, std::enable_if_t<syclex::is_property_list_v<decltype(std::declval<Function &>().get(
                  syclex::properties_tag()))>>> = true;

/// The extension's own examples leave `get` without `const`.
template <typename Function> auto properties_of(const Function &function) {
  return const_cast<Function &>(function).get(syclex::properties_tag());
}

template <typename... Values>
void add_options(launch_options &options,
                 [[maybe_unused]] const syclex::properties<property_values<Values...>> &list) {
  (options.add(list.template get_property<key_of_t<Values>>()), ...);
}

// The compiler reads these annotations as it reads a kernel's attributes, from the functions that
// `declare_properties` calls.
template <typename Value> void declare_property(Value *) {}
#ifdef __SYCL_DEVICE_ONLY__
template <std::size_t... Sizes>
[[clang::annotate("dpcxx.kernel.reqd_work_group_size", Sizes...)]] void
declare_property(syclex::work_group_size_key::value_t<Sizes...> *) {}
template <std::uint32_t Size>
[[clang::annotate("dpcxx.kernel.reqd_sub_group_size", Size)]] void
declare_property(syclex::sub_group_size_key::value_t<Size> *) {}
template <aspect... Aspects>
[[clang::annotate("dpcxx.kernel.device_has", Aspects...)]] void
declare_property(syclex::device_has_key::value_t<Aspects...> *) {}
#endif

template <typename... Values>
void declare_properties(syclex::properties<property_values<Values...>> *) {
  (detail::declare_property(static_cast<Values *>(nullptr)), ...);
}

/// A property that both lists have must have one value in them.
template <typename... Values, typename Other>
auto merge_properties(const syclex::properties<property_values<Values...>> &list, const Other &,
                      property_values<>) {
  return list;
}
template <typename... Values, typename Other, typename Next, typename... Rest>
auto merge_properties(const syclex::properties<property_values<Values...>> &list,
                      const Other &other, property_values<Next, Rest...>) {
  if constexpr ((std::is_same_v<Next, Values> || ...))
    return detail::merge_properties(list, other, property_values<Rest...>());
  else
    return detail::merge_properties(
        syclex::properties_t<Values..., Next>(list.template get_property<key_of_t<Values>>()...,
                                              other.template get_property<key_of_t<Next>>()),
        other, property_values<Rest...>());
}

template <typename List> List values_of(const syclex::properties<List> &) { return {}; }

/// A function object with the properties of a launch. The compiler knows this template by name, and
/// takes `Function` for the user's object.
template <typename Function, typename Properties> struct kernel_with_properties : Function {
  auto get(syclex::properties_tag) const {
    if constexpr (has_properties<Function>) {
      const auto own = detail::properties_of<Function>(*this);
      return detail::merge_properties(m_launch_properties, own, detail::values_of(own));
    } else {
      return m_launch_properties;
    }
  }

  Properties m_launch_properties;
};

/// Attaches the properties to a kernel's function object, and leaves a reduction as it is.
template <typename List, typename Reduction, typename = typename Reduction::totals>
const Reduction &attach(const syclex::properties<List> &, const Reduction &reduction, int) {
  return reduction;
}
template <typename List, typename Function>
decltype(auto) attach(const syclex::properties<List> &list, const Function &function, long) {
  if constexpr (std::is_same_v<List, property_values<>>) {
    return function;
  } else {
    static_assert(!std::is_same_v<Function, kernel>, "a sycl::kernel cannot be given properties");
    return kernel_with_properties<Function, syclex::properties<List>>{function, list};
  }
}

template <typename Closure, typename Function>
__attribute__((visibility("hidden"))) void read_options(const void *object,
                                                        launch_options &options) {
  const auto &closure = *static_cast<const Closure *>(object);
  if constexpr (std::is_same_v<Closure, Function>)
    detail::add_options(options, detail::properties_of(closure));
  else
    detail::add_options(options, detail::properties_of(closure.function));
}

} // namespace sycl::detail
