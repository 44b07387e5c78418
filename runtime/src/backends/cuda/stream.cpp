#include "runtime/src/backends/cuda/stream.hpp"

#include "runtime/abi/cuda_kernel.hpp"
#include "runtime/src/backends/cuda/block_shape.hpp"
#include "runtime/src/backends/cuda/program.hpp"

#include <algorithm>
#include <cstring>

namespace dpcxx::runtime::cuda {

namespace {

/// Along y and z.
constexpr uint32_t MaxGridExtent = 65535;

std::array<size_t, 3> blockShapeOf(const Launch &launch, const CudaKernel &kernel,
                                   const DeviceProperties &device) {
  if (launch.localSize[0] != 0)
    return std::to_array(launch.localSize);
  if (const auto &required = kernel.description.requiredWorkGroupSize; required[0] != 0)
    return {required[0], required[1], required[2]};
  return chooseBlockShape(launch.info.range, kernel.limits().maxWorkGroupSize, device.computeUnits);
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

CUstream_st *createStream(Context &context) {
  const Context::Scope scope(context);
  CUstream_st *stream = nullptr;
  check(driver.createStream(&stream, StreamNonBlocking), "create a stream");
  return stream;
}

} // namespace

CudaStream::CudaStream(Context &context, Allocator &allocator, Clock &clock,
                       const DeviceProperties &device)
    : context(context), allocator(allocator), clock(clock), device(device),
      stream(createStream(context)), user(stream) {
  allocator.add(user);
}

CudaStream::~CudaStream() {
  const Context::Scope scope(context);
  // The allocator can no longer ask what the stream still uses.
  driver.finishStream(stream);
  allocator.remove(user);
  driver.destroyStream(stream);
}

void *CudaStream::nativeHandle() {
  user.isExposed = true;
  return stream;
}

void CudaStream::launch(const Launch &launch) {
  auto &kernel = static_cast<CudaKernel &>(launch.kernel);
  const std::array<size_t, 3> block = blockShapeOf(launch, kernel, device);
  uint32_t grid[3];
  for (int axis = 0; axis < 3; ++axis)
    grid[axis] = groupCountOf(launch.info.range[axis], block[axis], device.maxGroupCounts[axis]);

  const Context::Scope scope(context);
  allocator.noteWork(user);
  allocator.sharedScalars.observe(launch);
  const size_t sharedSize = kernel.reserveSharedMemory(launch.localMemorySize);
  abi::GridPart part = {{0, 0}, {grid[1], grid[2]}};
  const void *arguments[] = {launch.closure.data(), &launch.info, &part};
  auto &[y, z] = part.firstGroup;
  for (z = 0; z < grid[2]; z += MaxGridExtent)
    for (y = 0; y < grid[1]; y += MaxGridExtent)
      require(driver.launchKernel(kernel.function, grid[0], std::min(grid[1] - y, MaxGridExtent),
                                  std::min(grid[2] - z, MaxGridExtent), block[0], block[1],
                                  block[2], sharedSize, stream, const_cast<void **>(arguments),
                                  nullptr),
              "launch a kernel");
}

void CudaStream::copy(void *destination, const void *source, size_t size) {
  const Context::Scope scope(context);
  allocator.noteWork(user);
  require(driver.copy(destination, source, size, stream), "copy memory");
}

void CudaStream::fillByColumns(std::span<std::byte> memory, std::span<const std::byte> pattern) {
  // Each column of a strided memset costs a call, and is slow over much memory.
  constexpr size_t MaxColumns = 16, MaxRows = 65536;
  const size_t size = pattern.size(), rows = std::min(memory.size() / size, MaxRows);
  const size_t step = isWordAligned(memory.data()) && size % 4 == 0 ? 4 : 1;
  if (rows == 1 || size / step > MaxColumns)
    return patternCopier.fill(*this, memory, pattern);
  for (size_t offset = 0; offset < size; offset += step)
    require(
        step == 4
            ? driver.setWordColumn(&memory[offset], size, wordAt(pattern, offset), 1, rows, stream)
            : driver.setByteColumn(&memory[offset], size,
                                   static_cast<unsigned char>(pattern[offset]), 1, rows, stream),
        "fill memory");
  repeatByCopying(*this, memory, rows * size);
}

void CudaStream::fill(void *destination, std::span<const std::byte> pattern, size_t count) {
  const size_t total = pattern.size() * count;
  if (total == 0)
    return;
  const Context::Scope scope(context);
  allocator.noteWork(user);
  if (repeatsEvery(pattern, 1))
    return require(
        driver.setBytes(destination, static_cast<unsigned char>(pattern[0]), total, stream),
        "fill memory");
  if (repeatsEvery(pattern, 4) && isWordAligned(destination))
    return require(driver.setWords(destination, wordAt(pattern, 0), total / 4, stream),
                   "fill memory");
  fillByColumns({static_cast<std::byte *>(destination), total}, pattern);
}

void CudaStream::prefetch(const void *address, size_t size) {
  const Context::Scope scope(context);
  allocator.noteWork(user);
  // Only a hint: the driver refuses it for memory that is not managed, and on some systems.
  driver.prefetch(address, size, context.device, stream);
}

std::shared_ptr<Marker> CudaStream::mark(bool timed) {
  const Context::Scope scope(context);
  return std::make_shared<CudaMarker>(context, allocator, stream, timed ? clock.anchor() : nullptr);
}

void CudaStream::waitFor(const std::shared_ptr<Marker> &marker) {
  const Context::Scope scope(context);
  check(driver.streamWaitEvent(stream, static_cast<CUevent_st *>(marker->nativeHandle()), 0),
        "order two commands");
}

void CudaStream::finish() {
  const Context::Scope scope(context);
  check(driver.finishStream(stream), "finish a command");
  allocator.trim();
}

} // namespace dpcxx::runtime::cuda
