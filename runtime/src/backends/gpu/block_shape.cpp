#include "runtime/src/backends/gpu/block_shape.hpp"

#include <algorithm>
#include <bit>

namespace dpcxx::runtime::gpu {

/// Large enough to hide the cost of starting a block, small enough to fill a multiprocessor
/// whatever the kernel's need for registers.
static constexpr uint64_t PreferredThreads = 256;
static constexpr uint64_t MaxDepth = 64;

/// Smaller blocks spread a small range over more multiprocessors.
static uint64_t chooseThreadCount(double workItems, size_t maxThreads,
                                  const DeviceProperties &device) {
  uint64_t threads = std::bit_floor(std::min<uint64_t>(PreferredThreads, maxThreads));
  while (threads > warpSizeOf(device) &&
         workItems < static_cast<double>(threads * device.computeUnits))
    threads /= 2;
  return threads;
}

/// The widest whole number of warps that leaves few threads idle at the end of each row.
static uint64_t chooseWidth(uint64_t row, uint64_t threads, uint64_t warpSize) {
  if (row <= std::min<uint64_t>(threads, 2 * warpSize))
    return row;
  uint64_t width = threads;
  while (width > warpSize && (-row & (width - 1)) > row / 8)
    width /= 2;
  return width;
}

std::array<size_t, 3> chooseBlockShape(const uint64_t (&range)[3], size_t maxThreads,
                                       const DeviceProperties &device) {
  const double rows = static_cast<double>(range[1]) * static_cast<double>(range[2]);
  const uint64_t threads =
      chooseThreadCount(rows * static_cast<double>(range[0]), maxThreads, device);
  const uint64_t x =
      rows == 1 ? std::min(range[0], threads) : chooseWidth(range[0], threads, warpSizeOf(device));
  const uint64_t y = std::min(range[1], threads / x);
  const uint64_t z = std::min({range[2], threads / (x * y), MaxDepth});
  return {x, y, z};
}

} // namespace dpcxx::runtime::gpu
