// What SPIR-V images and the OpenCL back end agree on. An entry point takes its closure, padded by
// `spirVClosureSize`; a `SpirVLaunch`; and a `__local` pointer if it has `UsesLocalMemory`.
#pragma once

#include "runtime/include/sycl/detail/kernel_abi.hpp"

#include <stddef.h>
#include <stdint.h>

namespace dpcxx::abi {

enum class ImageFormat : uint32_t;
inline constexpr ImageFormat SpirVFormat{1};

struct SpirVLaunch {
  LaunchInfo info;
  /// OpenCL has no trap: a work-item that traps sets this word of host memory and returns.
  uint32_t *trapped;
  uint64_t localMemorySize;
};

constexpr uint32_t spirVClosureSize(uint32_t size) { return size == 0 ? 8 : (size + 7) / 8 * 8; }

/// Images are optimised for no larger work-groups than this.
inline constexpr size_t LargestSpirVWorkGroup = 1 << 15;

} // namespace dpcxx::abi
