// The properties of kernels and their launches. A function object gives its own through
// `get(properties_tag)`; those of a launch are attached to it in the same way.
#pragma once

#include <sycl/aspect.hpp>
#include <sycl/ext/oneapi/properties/properties.hpp>

#include <array>
#include <cstdint>

#define SYCL_EXT_ONEAPI_KERNEL_PROPERTIES 1

namespace sycl::detail {

/// The base of the keys that a kernel may have.
struct kernel_property_key : property_key {};
/// Of those that change its code.
struct compiled_property_key : kernel_property_key {};

template <typename Key, std::size_t... Sizes> struct sizes_property {
  static_assert(sizeof...(Sizes) >= 1 && sizeof...(Sizes) <= 3 && ((Sizes > 0) && ...),
                "a work-group has one to three dimensions, and none is empty");
  using key_t = Key;
  constexpr std::size_t operator[](int dimension) const { return std::array{Sizes...}[dimension]; }
};

} // namespace sycl::detail

namespace sycl::ext::oneapi::experimental {

struct properties_tag {};

template <typename Value>
struct has_compile_time_kernel_effect
    : std::is_base_of<sycl::detail::compiled_property_key, sycl::detail::key_of_t<Value>> {};
template <typename Value>
inline constexpr bool has_compile_time_kernel_effect_v =
    has_compile_time_kernel_effect<Value>::value;

#define DPCXX_SIZES_PROPERTY(name)                                                                 \
  struct name##_key : sycl::detail::compiled_property_key {                                        \
    template <std::size_t... Sizes>                                                                \
    using value_t = property_value<name##_key, std::integral_constant<std::size_t, Sizes>...>;     \
  };                                                                                               \
  template <std::size_t... Sizes>                                                                  \
  struct property_value<name##_key, std::integral_constant<std::size_t, Sizes>...>                 \
      : sycl::detail::sizes_property<name##_key, Sizes...> {};                                     \
  template <std::size_t... Sizes> inline constexpr name##_key::value_t<Sizes...> name{};
DPCXX_SIZES_PROPERTY(work_group_size)
DPCXX_SIZES_PROPERTY(work_group_size_hint)
DPCXX_SIZES_PROPERTY(max_work_group_size)
#undef DPCXX_SIZES_PROPERTY

#define DPCXX_NUMBER_PROPERTY(name, T)                                                             \
  struct name##_key : sycl::detail::compiled_property_key {                                        \
    template <T Value>                                                                             \
    using value_t = property_value<name##_key, std::integral_constant<T, Value>>;                  \
  };                                                                                               \
  template <T Value> inline constexpr name##_key::value_t<Value> name{};
DPCXX_NUMBER_PROPERTY(sub_group_size, std::uint32_t)
DPCXX_NUMBER_PROPERTY(max_linear_work_group_size, std::size_t)
#undef DPCXX_NUMBER_PROPERTY

struct device_has_key : sycl::detail::compiled_property_key {
  template <aspect... Aspects>
  using value_t = property_value<device_has_key, std::integral_constant<aspect, Aspects>...>;
};
template <aspect... Aspects>
struct property_value<device_has_key, std::integral_constant<aspect, Aspects>...> {
  using key_t = device_has_key;
  static constexpr std::array<aspect, sizeof...(Aspects)> value = {Aspects...};
};
template <aspect... Aspects> inline constexpr device_has_key::value_t<Aspects...> device_has{};

struct use_root_sync_key : sycl::detail::kernel_property_key {
  using value_t = property_value<use_root_sync_key>;
};
inline constexpr use_root_sync_key::value_t use_root_sync{};

struct work_group_scratch_size : sycl::detail::kernel_property_key {
  constexpr work_group_scratch_size(std::size_t bytes) : size(bytes) {}
  std::size_t size;
};
using work_group_scratch_size_key = work_group_scratch_size;

/// The strongest comes first.
enum class forward_progress_guarantee { concurrent, parallel, weakly_parallel };
enum class execution_scope { work_item, sub_group, work_group, root_group };

#define DPCXX_PROGRESS_PROPERTY(threads)                                                           \
  struct threads##_progress_key : sycl::detail::kernel_property_key {                              \
    static constexpr execution_scope threads_scope = execution_scope::threads;                     \
    template <forward_progress_guarantee Guarantee, execution_scope Scope>                         \
    using value_t = property_value<threads##_progress_key,                                         \
                                   std::integral_constant<forward_progress_guarantee, Guarantee>,  \
                                   std::integral_constant<execution_scope, Scope>>;                \
  };                                                                                               \
  template <forward_progress_guarantee Guarantee, execution_scope Scope>                           \
  inline constexpr threads##_progress_key::value_t<Guarantee, Scope> threads##_progress{};
DPCXX_PROGRESS_PROPERTY(work_item)
DPCXX_PROGRESS_PROPERTY(sub_group)
DPCXX_PROGRESS_PROPERTY(work_group)
#undef DPCXX_PROGRESS_PROPERTY

template <typename Key, forward_progress_guarantee Guarantee, execution_scope Scope>
struct property_value<Key, std::integral_constant<forward_progress_guarantee, Guarantee>,
                      std::integral_constant<execution_scope, Scope>> {
  static_assert(Scope > Key::threads_scope, "threads are coordinated within a larger scope");
  using key_t = Key;
  static constexpr forward_progress_guarantee guarantee = Guarantee;
  static constexpr execution_scope coordinationScope = Scope;
};

} // namespace sycl::ext::oneapi::experimental
