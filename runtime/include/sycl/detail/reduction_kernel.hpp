// A kernel with reductions. Each work-item accumulates in private memory and each work-group in
// local memory. The groups' results then meet in a tree, where the last group to reach a node
// combines its children. So one launch does it all, in an order that timing cannot change.
//
// A child writes its totals to its place in the tree, and then counts itself at its parent with an
// acquire-release addition. Whoever counts last has thereby seen the totals of all its siblings, so
// nobody ever waits. It resets the counter, and goes on as a child of the next level.
#pragma once

#include <sycl/detail/accessor_handle.hpp>
#include <sycl/detail/invokers.hpp>
#include <sycl/nd_range.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>

namespace sycl::detail {

/// The children of a node, in the tree and in local memory.
inline constexpr std::size_t reduction_fan_in = 32;

struct reduction_needs {
  /// Of the accumulators of all reductions together.
  std::size_t totals_size;
  /// Of the largest single accumulator, rounded up to the strictest alignment.
  std::size_t slot_size;
  std::size_t alignment;
  /// Of the end of the closure, which says where the results go.
  std::size_t variables_size;
};

/// The start of the closure, which the runtime fills in.
struct reduction_plan {
  /// The tree's nodes, level after level, and how many children have reached each.
  void *nodes;
  std::uint32_t *arrivals;
  std::uint64_t leaf_count;
  /// What the user asked for, by axis, and its size.
  std::uint64_t range[3], count;
  /// For a plain range: a leaf takes up to `span` ids from `stride` times its index on, and each of
  /// its work-items every `step`th of them.
  std::uint64_t stride, span, step;
  std::uint32_t local_units;
};

template <std::size_t Index, typename T> struct slot {
  T value;
};
template <typename Indices, typename... Types> struct slots;
template <std::size_t... Indices, typename... Types>
struct slots<std::index_sequence<Indices...>, Types...> : slot<Indices, Types>... {};

template <std::size_t Index, typename T> DPCXX_INLINE T &at(slot<Index, T> &holder) {
  return holder.value;
}
template <std::size_t Index, typename T> DPCXX_INLINE const T &at(const slot<Index, T> &holder) {
  return holder.value;
}

template <typename Function, typename Indices, typename... Variables> struct reduction_closure {
  using totals = slots<Indices, typename Variables::totals...>;

  static constexpr reduction_needs needs() {
    std::size_t size = 0;
    for (std::size_t each : {sizeof(typename Variables::accumulator)...})
      size = each > size ? each : size;
    constexpr std::size_t alignment = alignof(totals);
    return {sizeof(totals), (size + alignment - 1) / alignment * alignment, alignment,
            sizeof(variables)};
  }

  reduction_plan plan;
  Function function;
  slots<Indices, Variables...> variables;
};

template <typename Extent> struct reduction_invoker;

#ifdef __SYCL_DEVICE_ONLY__

template <std::size_t Id(int), std::size_t Size(int)> DPCXX_INLINE std::size_t linear_index() {
  return (Id(2) * Size(1) + Id(1)) * Size(0) + Id(0);
}

DPCXX_INLINE std::size_t work_group_size() { return local_size(0) * local_size(1) * local_size(2); }

DPCXX_INLINE std::size_t smaller(std::size_t a, std::size_t b) { return a < b ? a : b; }

template <int Dimensions> id<Dimensions> delinearize(std::size_t index, range<Dimensions> extent) {
  id<Dimensions> result;
  for (int d = Dimensions - 1; d > 0; --d) {
    result[d] = index % extent[d];
    index /= extent[d];
  }
  result[0] = index;
  return result;
}

/// Leaves the group's result with its first work-item. The two areas of local memory take turns,
/// so no barrier is needed between one accumulator and the next.
template <typename Variable>
DPCXX_INLINE void reduce_in_group(const Variable &variable, typename Variable::totals &totals,
                                  char *memory, std::size_t slot_size) {
  using accumulator = typename Variable::accumulator;
  auto *const columns = reinterpret_cast<accumulator *>(memory);
  auto *const items = reinterpret_cast<accumulator *>(memory + reduction_fan_in * slot_size);
  const auto self = static_cast<unsigned>(linear_index<local_id, local_size>());
  const auto size = static_cast<unsigned>(work_group_size());
  for (std::size_t element = 0; element < Variable::extent; ++element) {
    accumulator &total = totals.elements[element];
    items[self].set(total);
    __dpcxx_work_group_barrier();
    if (self < reduction_fan_in) {
      for (unsigned other = self + reduction_fan_in; other < size; other += reduction_fan_in)
        total.merge(items[other], variable.operation);
      columns[self].set(total);
    }
    __dpcxx_work_group_barrier();
    if (self == 0)
      for (unsigned other = 1; other < smaller(size, reduction_fan_in); ++other)
        total.merge(columns[other], variable.operation);
  }
}

template <typename Closure> class reduction_run;

/// One work-item's part.
template <typename Function, std::size_t... I, typename... Variables>
class reduction_run<reduction_closure<Function, std::index_sequence<I...>, Variables...>> {
  using closure = reduction_closure<Function, std::index_sequence<I...>, Variables...>;
  using totals = typename closure::totals;

public:
  DPCXX_INLINE explicit reduction_run(const closure &kernel) : m_kernel(kernel) {
    (at<I>(m_kernel.variables).reset(at<I>(m_totals)), ...);
  }

  template <typename Item> DPCXX_INLINE void accumulate(const Item &position) {
    call(position, at<I>(m_kernel.variables).make_reducer(at<I>(m_totals))...);
  }

  DPCXX_INLINE void finish_group() {
    char *const memory =
        static_cast<char *>(__dpcxx_local_memory()) + local_memory_unit * m_kernel.plan.local_units;
    constexpr std::size_t slot_size = closure::needs().slot_size;
    (detail::reduce_in_group(at<I>(m_kernel.variables), at<I>(m_totals), memory, slot_size), ...);
    if (linear_index<local_id, local_size>() == 0)
      finish_leaf(linear_index<group_id, group_count>());
  }

  DPCXX_INLINE void finish_leaf(std::size_t index) {
    using namespace dpcxx::builtin;
    auto *level = static_cast<totals *>(m_kernel.plan.nodes);
    std::uint32_t *arrivals = m_kernel.plan.arrivals;
    for (std::size_t count = m_kernel.plan.leaf_count; count > 1;) {
      (Variables::copy(at<I>(level[index]), at<I>(m_totals)), ...);
      index /= reduction_fan_in;
      const std::size_t first = index * reduction_fan_in;
      const auto children = static_cast<unsigned>(smaller(count - first, reduction_fan_in));
      if (__dpcxx_atomic_u32(arrivals + index, AtomicOp::Add, 1, Order::AcquireRelease,
                             Scope::Device) != children - 1)
        return;
      // The next launch finds the counter as this one did.
      arrivals[index] = 0;
      (Variables::copy(at<I>(m_totals), at<I>(level[first])), ...);
      for (unsigned child = 1; child < children; ++child)
        (at<I>(m_kernel.variables).merge(at<I>(m_totals), at<I>(level[first + child])), ...);
      level += count;
      count = (count + reduction_fan_in - 1) / reduction_fan_in;
      arrivals += count;
    }
    (at<I>(m_kernel.variables).publish(at<I>(m_totals)), ...);
  }

private:
  template <typename Item, typename... Reducers>
  DPCXX_INLINE void call(const Item &position, Reducers &&...reducers) {
    if constexpr (takes_kernel_handler<void, Function, Item, Reducers &...>)
      m_kernel.function(Item(position), reducers..., kernel_handler());
    else
      m_kernel.function(Item(position), reducers...);
  }

  const closure &m_kernel;
  totals m_totals;
};

template <int Dimensions> struct reduction_invoker<nd_range<Dimensions>> {
  template <typename Closure>
  static void invoke(const Closure &closure, const dpcxx::abi::LaunchInfo &launch) {
    reduction_run<Closure> run(closure);
    // An empty range still launches one group, since the variables may have to be initialised.
    if (closure.plan.count != 0)
      run.accumulate(make_nd_item<Dimensions>(launch));
    run.finish_group();
  }
};

template <int Dimensions> struct reduction_invoker<range<Dimensions>> {
  template <typename Closure>
  static void invoke(const Closure &closure, const dpcxx::abi::LaunchInfo &) {
    reduction_run<Closure> run(closure);
    if (__dpcxx_target_loops_over_work_items())
      reduce_alone(run, closure.plan);
    else
      reduce_with_group(run, closure.plan);
  }

private:
  /// Each work-item is a leaf, and takes its ids row by row in a loop that can be vectorised.
  template <typename Run>
  DPCXX_INLINE static void reduce_alone(Run &run, const reduction_plan &plan) {
    const auto extent = from_axes<range<Dimensions>>(plan.range);
    const std::size_t leaf = group_id(0) * work_group_size() + linear_index<local_id, local_size>();
    const std::size_t end = smaller(leaf * plan.stride + plan.span, plan.count);
    for (std::size_t next = leaf * plan.stride; next < end;) {
      id<Dimensions> position = detail::delinearize(next, extent);
      const std::size_t first = position[Dimensions - 1];
      const std::size_t last = smaller(extent[Dimensions - 1], first + (end - next));
      for (std::size_t column = first; column < last; ++column) {
        position[Dimensions - 1] = column;
        run.accumulate(item<Dimensions>(internal_tag(), position, extent));
      }
      next += last - first;
    }
    run.finish_leaf(leaf);
  }

  /// Each work-group is a leaf, and neighbouring work-items take neighbouring ids.
  template <typename Run>
  DPCXX_INLINE static void reduce_with_group(Run &run, const reduction_plan &plan) {
    const auto extent = from_axes<range<Dimensions>>(plan.range);
    const std::size_t start = group_id(0) * plan.stride;
    const std::size_t end = smaller(start + plan.span, plan.count);
    for (std::size_t next = start + linear_index<local_id, local_size>(); next < end;
         next += plan.step)
      run.accumulate(item<Dimensions>(internal_tag(), detail::delinearize(next, extent), extent));
    run.finish_group();
  }
};

#endif

} // namespace sycl::detail
