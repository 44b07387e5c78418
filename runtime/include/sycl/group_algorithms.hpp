// Votes, reductions and scans: over a value from each work-item, or jointly over a range.
//
// An algorithm starts only when the whole group has arrived. So those that read memory, or call a
// predicate that may, open with a barrier.
#pragma once

#include <sycl/functional.hpp>
#include <sycl/group_functions.hpp>

#include <iterator>

namespace sycl {

namespace detail {

template <typename Pointer>
using pointee = std::remove_cv_t<typename std::iterator_traits<Pointer>::value_type>;

/// The range must not be empty.
template <typename T, typename Group, typename Pointer, typename Operation>
T reduce_range(Group g, Pointer first, size_t size, Operation op) {
  const size_t items = g.get_local_linear_range();
  size_t i = g.get_local_linear_id();
  T sum = static_cast<T>(first[i < size ? i : 0]);
  for (i += items; i < size; i += items)
    sum = op(sum, first[i]);
  return detail::reduce(g, sum, op, size < items ? size : items);
}

/// Each work-item takes one stretch of the range, so the result may overwrite the input. Only an
/// inclusive scan may go without `init`.
template <scan_kind Kind, typename T, typename Group, typename In, typename Out, typename Operation>
Out joint_scan(Group g, In first, In last, Out result, const T *init, Operation op) {
  const auto size = static_cast<size_t>(last - first);
  group_barrier(g);
  if (size == 0)
    return result;
  const size_t stretch = (size - 1) / g.get_local_linear_range() + 1;
  const size_t begin = g.get_local_linear_id() * stretch;
  const size_t end = begin + stretch < size ? begin + stretch : size;

  T sum = static_cast<T>(first[begin < size ? begin : 0]);
  for (size_t i = begin + 1; i < end; ++i)
    sum = op(sum, first[i]);
  sum = detail::scan<scan_kind::Exclusive>(g, sum, op);
  if (init)
    sum = begin == 0 ? *init : op(*init, sum);
  for (size_t i = begin; i < end; ++i) {
    const T next = i == 0 && !init ? static_cast<T>(first[0]) : op(sum, first[i]);
    result[i] = Kind == scan_kind::Inclusive ? next : sum;
    sum = next;
  }
  group_barrier(g);
  return result + size;
}

} // namespace detail

template <typename Group> detail::if_group<Group, bool> any_of_group(Group g, bool predicate) {
  return detail::any_of(g, predicate);
}
template <typename Group> detail::if_group<Group, bool> all_of_group(Group g, bool predicate) {
  return !detail::any_of(g, !predicate);
}
template <typename Group> detail::if_group<Group, bool> none_of_group(Group g, bool predicate) {
  return !detail::any_of(g, predicate);
}

template <typename Group, typename T, typename Predicate>
detail::if_group<Group, bool> any_of_group(Group g, T x, Predicate predicate) {
  group_barrier(g);
  return any_of_group(g, static_cast<bool>(predicate(x)));
}
template <typename Group, typename T, typename Predicate>
detail::if_group<Group, bool> all_of_group(Group g, T x, Predicate predicate) {
  group_barrier(g);
  return all_of_group(g, static_cast<bool>(predicate(x)));
}
template <typename Group, typename T, typename Predicate>
detail::if_group<Group, bool> none_of_group(Group g, T x, Predicate predicate) {
  return !any_of_group(g, x, predicate);
}

template <typename Group, typename Ptr, typename Predicate>
detail::if_group<Group, bool> joint_any_of(Group g, Ptr first, Ptr last, Predicate predicate) {
  const auto size = static_cast<size_t>(last - first);
  group_barrier(g);
  bool found = false;
  for (size_t i = g.get_local_linear_id(); i < size; i += g.get_local_linear_range())
    found |= static_cast<bool>(predicate(first[i]));
  return any_of_group(g, found);
}
template <typename Group, typename Ptr, typename Predicate>
detail::if_group<Group, bool> joint_all_of(Group g, Ptr first, Ptr last, Predicate predicate) {
  return !joint_any_of(g, first, last, [&](auto &&x) { return !predicate(x); });
}
template <typename Group, typename Ptr, typename Predicate>
detail::if_group<Group, bool> joint_none_of(Group g, Ptr first, Ptr last, Predicate predicate) {
  return !joint_any_of(g, first, last, predicate);
}

template <typename Group, typename T, typename Operation>
detail::if_group<Group, T> reduce_over_group(Group g, T x, Operation op) {
  return detail::reduce(g, x, detail::closed_operation<T, Operation>{op},
                        g.get_local_linear_range());
}
template <typename Group, typename V, typename T, typename Operation>
detail::if_group<Group, T> reduce_over_group(Group g, V x, T init, Operation op) {
  return static_cast<T>(op(init, reduce_over_group(g, static_cast<T>(x), op)));
}

template <typename Group, typename Ptr, typename T, typename Operation>
detail::if_group<Group, T> joint_reduce(Group g, Ptr first, Ptr last, T init, Operation op) {
  group_barrier(g);
  if (first == last)
    return init;
  const detail::closed_operation<T, Operation> closed{op};
  return closed(init, detail::reduce_range<T>(g, first, static_cast<size_t>(last - first), closed));
}
template <typename Group, typename Ptr, typename Operation>
detail::if_group<Group, detail::pointee<Ptr>> joint_reduce(Group g, Ptr first, Ptr last,
                                                           Operation op) {
  using T = detail::pointee<Ptr>;
  group_barrier(g);
  if (first != last)
    return detail::reduce_range<T>(g, first, static_cast<size_t>(last - first),
                                   detail::closed_operation<T, Operation>{op});
  if constexpr (has_known_identity_v<Operation, T>)
    return known_identity_v<Operation, T>;
  else
    return T();
}

template <typename Group, typename T, typename Operation>
detail::if_group<Group, T> inclusive_scan_over_group(Group g, T x, Operation op) {
  return detail::scan<detail::scan_kind::Inclusive>(g, x,
                                                    detail::closed_operation<T, Operation>{op});
}
template <typename Group, typename V, typename Operation, typename T>
detail::if_group<Group, T> inclusive_scan_over_group(Group g, V x, Operation op, T init) {
  return static_cast<T>(op(init, inclusive_scan_over_group(g, static_cast<T>(x), op)));
}

template <typename Group, typename V, typename T, typename Operation>
detail::if_group<Group, T> exclusive_scan_over_group(Group g, V x, T init, Operation op) {
  const detail::closed_operation<T, Operation> closed{op};
  const T before = detail::scan<detail::scan_kind::Exclusive>(g, static_cast<T>(x), closed);
  return g.leader() ? init : closed(init, before);
}
template <typename Group, typename T, typename Operation>
detail::if_group<Group, T> exclusive_scan_over_group(Group g, T x, Operation op) {
  return exclusive_scan_over_group(g, x, detail::identity_of<Operation, T>(), op);
}

template <typename Group, typename In, typename Out, typename Operation>
detail::if_group<Group, Out> joint_inclusive_scan(Group g, In first, In last, Out result,
                                                  Operation op) {
  using T = detail::pointee<Out>;
  return detail::joint_scan<detail::scan_kind::Inclusive, T>(
      g, first, last, result, nullptr, detail::closed_operation<T, Operation>{op});
}
template <typename Group, typename In, typename Out, typename Operation, typename T>
detail::if_group<Group, Out> joint_inclusive_scan(Group g, In first, In last, Out result,
                                                  Operation op, T init) {
  return detail::joint_scan<detail::scan_kind::Inclusive>(
      g, first, last, result, &init, detail::closed_operation<T, Operation>{op});
}

template <typename Group, typename In, typename Out, typename T, typename Operation>
detail::if_group<Group, Out> joint_exclusive_scan(Group g, In first, In last, Out result, T init,
                                                  Operation op) {
  return detail::joint_scan<detail::scan_kind::Exclusive>(
      g, first, last, result, &init, detail::closed_operation<T, Operation>{op});
}
template <typename Group, typename In, typename Out, typename Operation>
detail::if_group<Group, Out> joint_exclusive_scan(Group g, In first, In last, Out result,
                                                  Operation op) {
  return joint_exclusive_scan(g, first, last, result,
                              detail::identity_of<Operation, detail::pointee<Out>>(), op);
}

} // namespace sycl
