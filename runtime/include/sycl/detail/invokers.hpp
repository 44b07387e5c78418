// How a kernel's entry point calls the user's function, for each kind of launch.
#pragma once

#include <sycl/detail/kernel_abi.hpp>
#include <sycl/item.hpp>
#include <sycl/kernel_handler.hpp>
#include <sycl/nd_item.hpp>

namespace sycl::detail {

/// `Arguments` are those before the optional `kernel_handler`.
template <typename Void, typename Function, typename... Arguments>
inline constexpr bool takes_kernel_handler = false;
template <typename Function, typename... Arguments>
inline constexpr bool
    takes_kernel_handler<decltype(void(std::declval<const Function &>()(
                             std::declval<Arguments>()..., std::declval<kernel_handler>()))),
                         Function, Arguments...> = true;

template <int Dimensions> item<Dimensions> make_item(const dpcxx::abi::LaunchInfo &launch) {
  const auto offset = from_axes<id<Dimensions>>(launch.offset);
  return {internal_tag(), detail::offset_global_id(offset),
          from_axes<range<Dimensions>>(launch.range), offset};
}

template <int Dimensions> nd_item<Dimensions> make_nd_item(const dpcxx::abi::LaunchInfo &launch) {
  return nd_item<Dimensions>(internal_tag(), from_axes<id<Dimensions>>(launch.offset));
}

/// False for the work-items that a back end adds to fill its last work-groups.
template <int Dimensions> bool is_in_range(const dpcxx::abi::LaunchInfo &launch) {
  if (DPCXX_DEVICE_OR_HOST(__dpcxx_target_loops_over_work_items(), true))
    return true;
  // One branch for all axes lets the reads of the ids overlap.
  bool inside = global_id(0) < DPCXX_INDEX(launch.range[0]);
  if constexpr (Dimensions > 1)
    inside &= global_id(1) < DPCXX_INDEX(launch.range[1]);
  if constexpr (Dimensions > 2)
    inside &= global_id(2) < DPCXX_INDEX(launch.range[2]);
  return inside;
}

template <typename Function, typename Item, typename = void>
inline constexpr bool takes_item = false;
template <typename Function, typename Item>
inline constexpr bool takes_item<
    Function, Item, decltype(void(std::declval<const Function &>()(std::declval<Item>())))> = true;

/// Programs take the item as `auto &` too, which needs an lvalue.
template <typename Function, typename Item>
void call_kernel(const Function &function, Item &&item) {
  if constexpr (takes_kernel_handler<void, Function, Item>)
    function(static_cast<Item &&>(item), kernel_handler());
  else if constexpr (takes_item<Function, Item>)
    function(static_cast<Item &&>(item));
  else if constexpr (takes_kernel_handler<void, Function, Item &>)
    function(item, kernel_handler());
  else if constexpr (takes_item<Function, Item &>)
    function(item);
  else
    static_assert(
        takes_item<Function, Item &>,
        "this kernel cannot be called. It must be const, so no 'mutable' lambda, and take "
        "an item or id for a range, an nd_item for an nd_range, or a group for "
        "parallel_for_work_group, with the dimensions of the launch");
}

struct single_task_invoker {
  template <typename Function>
  static void invoke(const Function &function, const dpcxx::abi::LaunchInfo &) {
    if constexpr (takes_kernel_handler<void, Function>)
      function(kernel_handler());
    else if constexpr (std::is_invocable_v<const Function &>)
      function();
    else
      static_assert(std::is_invocable_v<const Function &>,
                    "this kernel cannot be called. It must be const, so no 'mutable' lambda, and "
                    "take no argument for single_task");
  }
};

template <int Dimensions> struct range_invoker {
  template <typename Function>
  static void invoke(const Function &function, const dpcxx::abi::LaunchInfo &launch) {
    if (!is_in_range<Dimensions>(launch))
      return;
    detail::call_kernel(function, make_item<Dimensions>(launch));
  }
};

template <int Dimensions> struct nd_range_invoker {
  template <typename Function>
  static void invoke(const Function &function, const dpcxx::abi::LaunchInfo &launch) {
    detail::call_kernel(function, make_nd_item<Dimensions>(launch));
  }
};

template <int Dimensions> struct work_group_invoker {
  template <typename Function>
  static void invoke(const Function &function, const dpcxx::abi::LaunchInfo &) {
    DPCXX_ON_DEVICE(__dpcxx_end_work_items());
    at_work_group_scope(function);
    DPCXX_ON_DEVICE(__dpcxx_begin_work_items(dpcxx::builtin::WorkItems::Internal));
  }

  template <typename Function> static void at_work_group_scope(const Function &function) {
    detail::call_kernel(function, group<Dimensions>(internal_tag()));
  }
};

} // namespace sycl::detail
