// Where the calling work-item is, in SYCL's order of dimensions. The host is a group of one.
#pragma once

#include <sycl/detail/on_device.hpp>

namespace sycl::detail {

/// Selects the constructors that users may not call.
struct internal_tag {
  explicit internal_tag() = default;
};

#if defined(__SYCL_ID_QUERIES_FIT_IN_INT__) && defined(__SYCL_DEVICE_ONLY__)
#define DPCXX_INDEX(value) __dpcxx_fits_in_int(value)
#else
/// Marks an id, range or offset of the launch.
#define DPCXX_INDEX(value) (value)
#endif

DPCXX_INLINE size_t global_id(int axis) {
  return DPCXX_DEVICE_OR_HOST(DPCXX_INDEX(__dpcxx_global_id(axis)), 0);
}
DPCXX_INLINE size_t local_id(int axis) { return DPCXX_DEVICE_OR_HOST(__dpcxx_local_id(axis), 0); }
DPCXX_INLINE size_t group_id(int axis) { return DPCXX_DEVICE_OR_HOST(__dpcxx_group_id(axis), 0); }
DPCXX_INLINE size_t local_size(int axis) {
  return DPCXX_DEVICE_OR_HOST(__dpcxx_local_size(axis), 1);
}
DPCXX_INLINE size_t group_count(int axis) {
  return DPCXX_DEVICE_OR_HOST(__dpcxx_group_count(axis), 1);
}

DPCXX_INLINE size_t global_size(int axis) {
  return DPCXX_INDEX(group_count(axis) * local_size(axis));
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

/// The calling work-item's global id in a launch that starts at `offset`.
template <typename Id> Id offset_global_id(Id offset) {
  constexpr int last = Id::dimensions - 1;
  offset[last] = DPCXX_INDEX(global_id(0) + offset[last]);
  if constexpr (last > 0)
    offset[last - 1] = DPCXX_INDEX(global_id(1) + offset[last - 1]);
  if constexpr (last > 1)
    offset[0] = DPCXX_INDEX(global_id(2) + offset[0]);
  return offset;
}

} // namespace sycl::detail
