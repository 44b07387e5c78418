#pragma once

#include "runtime/src/backends/device_properties.hpp"

#include <array>
#include <cstddef>
#include <cstdint>

namespace dpcxx::runtime::gpu {

inline uint32_t warpSizeOf(const DeviceProperties &device) { return device.subGroupSizes.back(); }

/// The work-group size for a plain range, by axis. It need not divide the range.
std::array<size_t, 3> chooseBlockShape(const uint64_t (&range)[3], size_t maxThreads,
                                       const DeviceProperties &);

} // namespace dpcxx::runtime::gpu
