// What the step `ptx` and the CUDA back end agree on, beyond the closure and the `LaunchInfo`.
#pragma once

#include <stdint.h>

namespace dpcxx::abi {

enum class ImageFormat : uint32_t;
inline constexpr ImageFormat FatbinaryFormat{2};

/// The third argument of every PTX kernel. A grid has at most 65,535 blocks along y and z, so a
/// larger launch runs in parts. Both arrays hold the axes 1 and 2.
struct GridPart {
  uint32_t firstGroup[2];
  /// Of the whole launch.
  uint32_t groupCount[2];
};

/// CUDA allows a kernel only 48 KiB of static shared memory. A kernel that needs more has it all in
/// a *spill area*: the end of its dynamic shared memory, after the local accessors. To tell the
/// runtime so without a copy from the device, each kernel has a global array, named by its symbol
/// and this suffix. Its size in bytes is one more than that of the spill area in units.
inline constexpr char SpillSizeSuffix[] = "_spill";
/// Also the alignment of dynamic shared memory, and of the spill area.
inline constexpr uint32_t SpillUnit = 128;

/// Of one call to the driver's `vprintf`, beside the format.
inline constexpr unsigned MaxPrintfArguments = 32;

/// The last is a warp, and the others are parts of one.
inline constexpr uint32_t CudaSubGroupSizes[] = {8, 16, 32};

/// The runtime refuses to launch a kernel that requires any other size.
constexpr uint32_t cudaSubGroupSize(uint32_t required) {
  return required == 8 || required == 16 ? required : 32;
}

} // namespace dpcxx::abi
