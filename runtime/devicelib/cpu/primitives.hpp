// What the `cpu-backend` step supplies, beside the barriers, `__dpcxx_local_allocate`,
// `__dpcxx_sub_group_local_id` and `__dpcxx_sub_group_max_size`. A work-item's index is its linear
// id in the work-group.
#pragma once

#include "runtime/abi/cpu_kernel.hpp"

#include <sycl/detail/builtins.hpp>

extern "C" {
const dpcxx::abi::CpuWorkGroup *__dpcxx_item_group() DPCXX_PURE;
size_t __dpcxx_item_x() DPCXX_PURE;
size_t __dpcxx_item_y() DPCXX_PURE;
size_t __dpcxx_item_z() DPCXX_PURE;
size_t __dpcxx_item_index() DPCXX_PURE;

/// The value that a work-item of the sub-group passes, or 0 if it takes no part or does not exist.
uint32_t __dpcxx_item_exchange(uint32_t value, uint32_t lane) DPCXX_COLLECTIVE;
/// The predicates of the sub-group. Those who take no part count as false.
uint64_t __dpcxx_item_votes(bool predicate) DPCXX_COLLECTIVE;
}
