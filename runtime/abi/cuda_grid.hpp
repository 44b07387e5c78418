// What the step `ptx` and the CUDA back end agree on, beyond the closure and the `LaunchInfo`.
#pragma once

#include <cstdint>

namespace dpcxx::abi {

/// The third argument of every PTX kernel. A grid has at most 65,535 blocks along y and z, so a
/// larger launch runs in parts. Both arrays hold the axes 1 and 2.
struct GridPart {
  uint32_t firstGroup[2];
  /// Of the whole launch.
  uint32_t groupCount[2];
};

} // namespace dpcxx::abi
