#include "runtime/src/backends/gpu/encoding.hpp"

#include "runtime/src/backends/fill_by_copying.hpp"
#include "runtime/src/backends/gpu/block_shape.hpp"
#include "runtime/src/backends/gpu/program.hpp"

#include <cstring>

namespace dpcxx::runtime::gpu {
namespace {

std::array<size_t, 3> blockShapeOf(const Launch &launch, const GpuKernel &kernel,
                                   const DeviceProperties &device) {
  if (launch.localSize[0] != 0)
    return std::to_array(launch.localSize);
  if (const auto &required = kernel.description.requiredWorkGroupSize; required[0] != 0)
    return {required[0], required[1], required[2]};
  return chooseBlockShape(launch.info.range, kernel.limits().maxWorkGroupSize, device);
}

uint32_t groupCountOf(uint64_t range, size_t block, size_t limit) {
  const uint64_t count = (range - 1) / block + 1;
  if (count > limit)
    throw sycl::exception(sycl::errc::nd_range,
                          "the launch has " + std::to_string(count) +
                              " work-groups in one dimension, and the limit is " +
                              std::to_string(limit));
  return static_cast<uint32_t>(count);
}

bool repeatsEvery(std::span<const std::byte> pattern, size_t period) {
  return pattern.size() % period == 0 &&
         std::equal(pattern.begin() + period, pattern.end(), pattern.begin());
}

uint32_t wordAt(std::span<const std::byte> pattern, size_t offset) {
  uint32_t word;
  std::memcpy(&word, pattern.data() + offset, sizeof word);
  return word;
}

bool isWordAligned(const void *address) {
  return reinterpret_cast<uintptr_t>(address) % sizeof(uint32_t) == 0;
}

} // namespace

KernelCall wholeCallOf(const Launch &launch, const DeviceProperties &device) {
  auto &kernel = static_cast<GpuKernel &>(launch.kernel);
  const std::array<size_t, 3> block = blockShapeOf(launch, kernel, device);
  KernelCall call = {.function = kernel.function};
  for (int axis = 0; axis < 3; ++axis) {
    call.block[axis] = block[axis];
    call.grid[axis] =
        groupCountOf(launch.info.range[axis], block[axis], device.maxGroupCounts[axis]);
  }
  call.sharedSize = kernel.reserveSharedMemory(launch.localMemorySize);
  kernel.adapt(call, launch);
  return call;
}

std::optional<Memset> memsetOf(void *destination, size_t pitch, std::span<const std::byte> pattern,
                               Rows rows) {
  if (repeatsEvery(pattern, 1))
    return Memset{destination, pitch, unsigned(pattern[0]), 1, rows.width, rows.count};
  if (repeatsEvery(pattern, 4) && isWordAligned(destination) && pitch % 4 == 0)
    return Memset{destination, pitch, wordAt(pattern, 0), 4, rows.width / 4, rows.count};
  return std::nullopt;
}

bool encodeFill(const Driver &driver, std::span<std::byte> memory,
                std::span<const std::byte> pattern, CommandSink &sink,
                const std::function<void(const Memset &)> &set) {
  if (memory.empty())
    return true;
  if (const auto whole = memsetOf(memory.data(), memory.size(), pattern, {memory.size(), 1})) {
    set(*whole);
    return true;
  }
  // Each column of a strided memset costs a call, and is slow over much memory.
  constexpr size_t MaxColumns = 16;
  const size_t size = pattern.size(), rows = std::min(memory.size() / size, driver.maxMemsetRows);
  const unsigned step = isWordAligned(memory.data()) && size % 4 == 0 ? 4 : 1;
  if (rows == 1 || size / step > MaxColumns)
    return false;
  for (size_t offset = 0; offset < size; offset += step)
    set({&memory[offset], size, step == 4 ? wordAt(pattern, offset) : unsigned(pattern[offset]),
         step, 1, rows});
  repeatByCopying(sink, memory, rows * size);
  return true;
}

} // namespace dpcxx::runtime::gpu
