#pragma once

#include "runtime/abi/cpu_kernel.hpp"

namespace dpcxx::runtime::cpu {

/// See `abi::CpuWorkGroup::schedule`.
uint32_t scheduleWorkItems(uint32_t *states, uint8_t *active, abi::CpuSchedule *);

} // namespace dpcxx::runtime::cpu
