#include "runtime/src/backends/gpu/device.hpp"

#include "runtime/abi/gpu_kernel.hpp"
#include "runtime/src/backends/gpu/graph.hpp"
#include "runtime/src/backends/gpu/program.hpp"
#include "runtime/src/backends/gpu/stream.hpp"
#include "runtime/src/environment.hpp"

#include <unistd.h>

#include <algorithm>

namespace dpcxx::runtime::gpu {

static uint64_t hostMemorySize() {
  static const uint64_t size = uint64_t(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  return size;
}

GpuDevice::GpuDevice(const Driver &driver, std::shared_ptr<PinnedMemory> pinned, int device,
                     DeviceProperties properties)
    : driver(driver), context(driver, std::move(pinned), device), known(std::move(properties)),
      allocator(context), clock(context) {}

std::unique_ptr<Stream> GpuDevice::createStream(StreamOptions options) {
  return std::make_unique<GpuStream>(context, allocator, clock, known, options.priority);
}

std::unique_ptr<GraphBuilder> GpuDevice::createGraphBuilder() {
  return gpu::createGraphBuilder(context, allocator.sharedScalars, known);
}

void *GpuDevice::allocate(MemoryKind kind, size_t size, size_t alignment) {
  // On such a device the host crashes if it touches any managed memory while any kernel runs.
  if (kind == MemoryKind::Shared && !known.concurrentSharedAtomics)
    kind = MemoryKind::Host;
  // The driver grants any amount of managed memory, and fails only when it is touched. What does
  // not fit on the device is paged to the host.
  if (kind == MemoryKind::Shared && size > known.globalMemorySize + hostMemorySize())
    return nullptr;
  return allocator.allocate(kind, size, alignment);
}

void GpuDevice::pinHostMemory(const void *address, size_t size) {
  const Context::Scope scope(context);
  context.pinned->pin(address, size);
}

void GpuDevice::unpinHostMemory(const void *address) {
  const Context::Scope scope(context);
  context.pinned->unpin(address);
}

bool GpuDevice::canAccessPeer(Device &peer, bool withAtomics) {
  const auto has = [&](bool atomics) {
    bool answer = false;
    driver.check(driver.canAccessPeer(&answer, context.device, contextOf(peer).device, atomics),
                 "query a pair of devices");
    return answer;
  };
  return has(false) && (!withAtomics || has(true));
}

void GpuDevice::setPeerAccess(Device &peer, bool isEnabled) {
  opaque::Context *const other = contextOf(peer).handle();
  const Context::Scope scope(context);
  const Status status =
      isEnabled ? driver.enablePeerAccess(other, 0) : driver.disablePeerAccess(other);
  // A library in the same process may have been first.
  if (status != Status::PeerAccessAlreadyEnabled && status != Status::PeerAccessNotEnabled)
    driver.check(status, "change the access to a peer");
}

size_t GpuDevice::concurrentGroups(Kernel &kernel, size_t groupSize, size_t localMemorySize) {
  auto &native = static_cast<GpuKernel &>(kernel);
  const Context::Scope scope(context);
  int perUnit = 0;
  const Status status = driver.getOccupancy(&perUnit, native.function, static_cast<int>(groupSize),
                                            native.reserveSharedMemory(localMemorySize));
  return status == Status::Success ? size_t(perUnit) * known.computeUnits : 1;
}

uint64_t GpuDevice::freeMemory() {
  const Context::Scope scope(context);
  allocator.trim();
  size_t available = 0, total = 0;
  driver.check(driver.getFreeMemory(&available, &total), "query a device");
  return available;
}

void GpuDevice::bindToThread() {
  driver.isShared = true;
  opaque::Context *current = nullptr;
  driver.getCurrentContext(&current);
  if (!current)
    driver.check(driver.setCurrentContext(context.handle()), "open the device");
}

void GpuDevice::runBound(const std::function<void()> &code) {
  driver.isShared = true;
  const Context::Scope scope(context);
  code();
}

/// SYCL accepts only the sizes that it lists, and some programs take a GPU to list just one.
static std::vector<size_t> subGroupSizesFor(uint32_t warpSize) {
  if (environment("DPCXX_NARROW_SUB_GROUPS") == "off")
    return {warpSize};
  return {std::begin(abi::GpuSubGroupSizes),
          std::ranges::upper_bound(abi::GpuSubGroupSizes, warpSize)};
}

DeviceProperties commonPropertiesOf(const Driver &driver, int device, uint32_t warpSize) {
  char name[256] = {};
  driver.check(driver.getDeviceName(name, sizeof name - 1, device), "query a device");
  size_t memory = 0;
  driver.check(driver.getTotalMemory(&memory, device), "query a device");
  // Launches beyond the grid's own limits run in parts.
  constexpr size_t MaxGroups = INT32_MAX;
  return {.type = DeviceProperties::Type::Gpu,
          .name = name,
          .maxGroupCounts = {MaxGroups, MaxGroups, MaxGroups},
          .subGroupSizes = subGroupSizesFor(warpSize),
          .subGroupsProgressIndependently = true,
          .subGroupsDiverge = true,
          .globalMemorySize = memory,
          .maxAllocationSize = memory,
          .reportsFreeMemory = true,
          .cacheLineSize = 128,
          .dedicatedLocalMemory = true,
          .fp16 = true,
          .fp64 = true,
          .atomic64 = true,
          .hostAllocations = true,
          .sharedAllocations = true,
          .timerResolutionNanoseconds = 1000,
          .timesAnyStream = true,
          .subGroupClock = true,
          .workGroupClock = true,
          .deviceClock = true,
          .realtimeClock = true,
          .vendorProvidedRealtimeClock = true};
}

} // namespace dpcxx::runtime::gpu
