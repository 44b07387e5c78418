// A kernel and its index space with their types erased, as the runtime takes them. Each kernel
// instantiates what is here, so it stays small.
#pragma once

#include <sycl/detail/forward.hpp>
#include <sycl/detail/invokers.hpp>
#include <sycl/detail/kernel_entry.hpp>
#include <sycl/nd_range.hpp>

#include <cstddef>

namespace sycl::detail {

/// The `Name` of a kernel for which the user gave none.
struct no_name;

template <bool IsUnnamed> struct kernel_naming {
  template <typename Name, typename Function> using of = Name;
};
template <> struct kernel_naming<true> {
  template <typename Name, typename Function> using of = unnamed_kernel<Function>;
};
/// An unnamed kernel goes by the type of its function object, so to give that name changes nothing.
template <typename Name, typename Function>
using kernel_name = typename kernel_naming<__is_same(Name, no_name) ||
                                           __is_same(Name, Function)>::template of<Name, Function>;

struct kernel_closure {
  dpcxx::abi::KernelHandle *handle;
  const void *object;
  std::size_t size;
  /// Null if the closure cannot hold an accessor.
  void (*find_accessors)(const void *object);
  /// Null if the kernel has no properties.
  void (*read_options)(const void *object, launch_options &);
};

DPCXX_API void closure_was_copied(const void *copy) noexcept;

/// Accessors tell the runtime where they are as they are copied.
template <typename Closure> DPCXX_HIDDEN void find_accessors(const void *object) {
  const Closure copy(*static_cast<const Closure *>(object));
  detail::closure_was_copied(__builtin_addressof(copy));
}

template <typename Name, typename Invoker, typename Closure, typename Function = Closure>
DPCXX_HIDDEN kernel_closure make_kernel(const Closure &closure) {
  using name = kernel_name<Name, Function>;
  kernel_closure result = {&detail::kernel_handle<name, Invoker, Closure, Function>(),
                           __builtin_addressof(closure), sizeof(Closure), nullptr, nullptr};
#ifndef __SYCL_DEVICE_ONLY__
  if constexpr (!__is_trivially_copyable(Closure))
    result.find_accessors = find_accessors<Closure>;
  if constexpr (has_properties<Function>)
    result.read_options = read_options<Closure, Function>;
#endif
  return result;
}

enum class launch_kind { single_task, range, nd_range, work_groups };

/// The local size of an nd-range that leaves it to the runtime.
inline constexpr std::size_t automatic_size = SIZE_MAX;

/// By axis, fastest first. For `work_groups`, `global` counts groups of a size not yet chosen.
struct launch_shape {
  launch_kind kind = launch_kind::single_task;
  int dimensions = 1;
  std::size_t global[3] = {1, 1, 1}, local[3] = {1, 1, 1}, offset[3] = {0, 0, 0};
};

// Not inline, since every launch has one.
DPCXX_API launch_shape shape_of(const range<1> &) noexcept;
DPCXX_API launch_shape shape_of(const range<2> &) noexcept;
DPCXX_API launch_shape shape_of(const range<3> &) noexcept;
DPCXX_API launch_shape shape_of(const nd_range<1> &) noexcept;
DPCXX_API launch_shape shape_of(const nd_range<2> &) noexcept;
DPCXX_API launch_shape shape_of(const nd_range<3> &) noexcept;

/// A parameter that also takes a number or a braced list. It is a worse match than `range`, so the
/// common overloads win where they apply.
template <int Dimensions> struct range_argument : range<Dimensions> {
  using range<Dimensions>::range;
  range_argument(const range<Dimensions> &extent) : range<Dimensions>(extent) {}
  const range<Dimensions> &get() const { return *this; }
};

} // namespace sycl::detail
