// Where the calling work-item is, in SYCL's order of dimensions. The host is a group of one.
#pragma once

#include <sycl/detail/on_device.hpp>

namespace sycl::detail {

/// Selects the constructors that users may not call.
struct internal_tag {
  explicit internal_tag() = default;
};

DPCXX_INLINE size_t global_id(int axis) { return DPCXX_DEVICE_OR_HOST(__dpcxx_global_id(axis), 0); }
DPCXX_INLINE size_t local_id(int axis) { return DPCXX_DEVICE_OR_HOST(__dpcxx_local_id(axis), 0); }
DPCXX_INLINE size_t group_id(int axis) { return DPCXX_DEVICE_OR_HOST(__dpcxx_group_id(axis), 0); }
DPCXX_INLINE size_t local_size(int axis) {
  return DPCXX_DEVICE_OR_HOST(__dpcxx_local_size(axis), 1);
}
DPCXX_INLINE size_t group_count(int axis) {
  return DPCXX_DEVICE_OR_HOST(__dpcxx_group_count(axis), 1);
}

/// An `id` or a `range` of what `Query` answers for each axis.
template <typename Result, size_t Query(int)> Result query_axes() {
  if constexpr (Result::dimensions == 1)
    return Result(Query(0));
  else if constexpr (Result::dimensions == 2)
    return Result(Query(1), Query(0));
  else
    return Result(Query(2), Query(1), Query(0));
}

/// An `id` or a `range` of values that are listed by axis.
template <typename Result> Result from_axes(const uint64_t *axes) {
  if constexpr (Result::dimensions == 1)
    return Result(axes[0]);
  else if constexpr (Result::dimensions == 2)
    return Result(axes[1], axes[0]);
  else
    return Result(axes[2], axes[1], axes[0]);
}

} // namespace sycl::detail
