// Launches, copies and fills in the driver's terms, for streams and graphs alike.
#pragma once

#include "runtime/abi/gpu_kernel.hpp"
#include "runtime/src/backends/gpu/driver.hpp"

#include <algorithm>
#include <optional>

namespace dpcxx::runtime::gpu {

/// Along y and z.
inline constexpr uint32_t MaxGridExtent = 65535;

/// Without arguments, and with a grid that may exceed the driver's limits. Needs the context.
KernelCall wholeCallOf(const Launch &, const DeviceProperties &);

/// Passes `start` each of the calls that make up a launch.
template <typename Start>
void encodeLaunch(const Launch &launch, const DeviceProperties &device, const Start &start) {
  KernelCall call = wholeCallOf(launch, device);
  const uint32_t height = call.grid[1], depth = call.grid[2];
  abi::GridPart part = {{0, 0}, {height, depth}};
  const void *arguments[] = {launch.closure.data(), &launch.info, &part};
  call.arguments = const_cast<void **>(arguments);
  auto &[y, z] = part.firstGroup;
  for (z = 0; z < depth; z += MaxGridExtent)
    for (y = 0; y < height; y += MaxGridExtent) {
      call.grid[1] = std::min(height - y, MaxGridExtent);
      call.grid[2] = std::min(depth - z, MaxGridExtent);
      start(call);
    }
}

/// Nothing unless one memset does it.
std::optional<Memset> memsetOf(void *destination, size_t pitch, std::span<const std::byte> pattern,
                               Rows);

/// Fills memory by calls of `set` and by copies in the sink. False, with nothing done, if the
/// pattern is better copied from the host.
bool encodeFill(const Driver &, std::span<std::byte> memory, std::span<const std::byte> pattern,
                CommandSink &, const std::function<void(const Memset &)> &set);

} // namespace dpcxx::runtime::gpu
