// What SPIR-V images and the OpenCL back end agree on. An entry point takes its closure, padded by
// `spirVClosureSize`; a `SpirVLaunch`; and a `__local` pointer if it has `UsesLocalMemory`.
#pragma once

#include "runtime/include/sycl/detail/kernel_abi.hpp"

#include <stdint.h>

namespace dpcxx::abi {

struct SpirVLaunch {
  LaunchInfo info;
  /// OpenCL has no trap: a work-item that traps sets this word of host memory and returns.
  uint32_t *trapped;
};

constexpr uint32_t spirVClosureSize(uint32_t size) { return size == 0 ? 8 : (size + 7) / 8 * 8; }

// The ids of the specialization constants that the runtime sets by itself.

/// Non-zero on a device that mistakes loops of work-items for loops of the whole work-group.
inline constexpr uint32_t LoopGuardsId = 0xFF000002;
/// Switches the ITT annotations on. Profilers know this id.
inline constexpr uint32_t AnnotationsId = 0xFF747469;

} // namespace dpcxx::abi
