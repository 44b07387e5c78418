// What the code and the back ends of CUDA and HIP agree on. A kernel takes its closure, a
// `LaunchInfo` and a `GridPart`, all by value. Its local accessors lie in dynamic shared memory.
#pragma once

#include <stdint.h>

namespace dpcxx::abi {

/// A grid has at most 65,535 blocks along y and z, so a larger launch runs in parts. Both arrays
/// hold the axes 1 and 2.
struct GridPart {
  uint32_t firstGroup[2];
  /// Of the whole launch.
  uint32_t groupCount[2];
};

/// A kernel that needs more static shared memory than it may declare has it all in a *spill area*:
/// the end of its dynamic shared memory, after the local accessors. To tell the runtime so without
/// a copy from the device, each kernel has a global array, named by its symbol and this suffix. Its
/// size in bytes is one more than that of the spill area in units.
inline constexpr char SpillSizeSuffix[] = "_spill";
/// Also the alignment of dynamic shared memory, and of the spill area.
inline constexpr uint32_t SpillUnit = 128;

/// A sub-group is a warp or an aligned part of one, so a device has those up to its warp's size.
inline constexpr uint32_t GpuSubGroupSizes[] = {8, 16, 32, 64};

/// The runtime refuses to launch a kernel that requires a size which the device lacks.
constexpr uint32_t gpuSubGroupSize(uint32_t required, uint32_t warpSize) {
  for (const uint32_t size : GpuSubGroupSizes)
    if (size == required && size < warpSize)
      return size;
  return warpSize;
}

} // namespace dpcxx::abi
