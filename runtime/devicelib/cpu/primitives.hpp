// What the `cpu-backend` step supplies, beside the barriers, `__dpcxx_local_allocate` and
// `__dpcxx_sub_group_max_size`. A work-item's index is its linear id in the work-group.
#pragma once

#include "runtime/abi/cpu_kernel.hpp"

#include <sycl/detail/builtins.hpp>

extern "C" {
const dpcxx::abi::CpuWorkGroup *__dpcxx_item_group() DPCXX_PURE;
size_t __dpcxx_item_x() DPCXX_PURE;
size_t __dpcxx_item_y() DPCXX_PURE;
size_t __dpcxx_item_z() DPCXX_PURE;
size_t __dpcxx_item_index() DPCXX_PURE;

/// The value that the work-item with index `source` passes, or 0 if it takes no part. The
/// index may be up to 63 outside the work-group, which gives an unspecified value.
uint32_t __dpcxx_item_exchange(uint32_t value, ptrdiff_t source) DPCXX_COLLECTIVE;
/// The predicates of a whole sub-group's worth of work-items, from index `first` on. The bits of
/// work-items beyond the work-group's end are unspecified.
uint64_t __dpcxx_item_votes(bool predicate, size_t first) DPCXX_COLLECTIVE;
}
