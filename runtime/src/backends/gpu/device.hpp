#pragma once

#include "runtime/src/backends/gpu/marker.hpp"

#include <cstdio>

namespace dpcxx::runtime::gpu {

/// All of a device but the images that it runs.
class GpuDevice : public Device {
public:
  GpuDevice(const Driver &, std::shared_ptr<PinnedMemory>, int device, DeviceProperties);

  const DeviceProperties &properties() const override { return known; }
  std::unique_ptr<Stream> createStream(StreamOptions) override;
  std::unique_ptr<GraphBuilder> createGraphBuilder() override;

  void *allocate(MemoryKind, size_t size, size_t alignment) override;
  void free(MemoryKind, void *address) override { allocator.free(address, std::nullopt); }
  void freeAfter(std::span<Stream *const> streams, MemoryKind, void *address) override {
    allocator.free(address, streams);
  }
  void freeUnused(MemoryKind, void *address) override { allocator.freeUnused(address); }
  void pinHostMemory(const void *address, size_t size) override;
  void unpinHostMemory(const void *address) override;

  bool canAccessPeer(Device &peer, bool withAtomics) override;
  void setPeerAccess(Device &peer, bool isEnabled) override;
  size_t concurrentGroups(Kernel &, size_t groupSize, size_t localMemorySize) override;
  uint64_t freeMemory() override;
  uint64_t now() override { return clock.now(); }

  void *nativeHandle() override { return reinterpret_cast<void *>(intptr_t{context.device}); }
  void *nativeContext() override { return context.handle(); }
  void bindToThread() override;
  void runBound(const std::function<void()> &code) override;

protected:
  const Driver &driver;
  Context context;
  const DeviceProperties known;

private:
  static Context &contextOf(Device &device) { return static_cast<GpuDevice &>(device).context; }

  Allocator allocator;
  Clock clock;
};

/// What follows from gpu_kernel.hpp and from the driver's functions.
DeviceProperties commonPropertiesOf(const Driver &, int device, uint32_t warpSize);

/// Adds what the drivers report under the same names, although with different numbers.
template <typename Attribute, typename Query>
void addAttributes(DeviceProperties &device, const Query &query) {
  char address[32];
  std::snprintf(address, sizeof address, "%04x:%02x:%02x.0", query(Attribute::PciDomain),
                query(Attribute::PciBus), query(Attribute::PciSlot));
  device.pciAddress = address;
  device.memoryClockMegahertz = query(Attribute::MemoryClockKilohertz) / 1000;
  device.memoryBusBits = query(Attribute::MemoryBusWidth);
  device.computeUnits = query(Attribute::MultiprocessorCount);
  device.clockMegahertz = query(Attribute::ClockKilohertz) / 1000;
  device.maxWorkGroupSize = query(Attribute::MaxThreadsPerBlock);
  device.maxWorkItemSizes = {query(Attribute::MaxBlockSizeX), query(Attribute::MaxBlockSizeY),
                             query(Attribute::MaxBlockSizeZ)};
  device.cacheSize = query(Attribute::L2CacheSize);
  device.localMemorySize = query(Attribute::SharedMemoryPerBlock);
  device.errorCorrection = query(Attribute::EccEnabled) != 0;
  device.concurrentHostAtomics = query(Attribute::HostNativeAtomics) != 0;
  device.concurrentSharedAtomics = query(Attribute::ConcurrentManagedAccess) != 0;
}

/// Gives the platform the driver's devices. `noDevice` is the reason if there are none.
template <typename OwnDevice>
Discovery discoverDevices(const Driver &driver, Platform platform, const char *noDevice) {
  int count = 0;
  driver.check(driver.getDeviceCount(&count), "count the devices");
  if (count == 0)
    return {.absenceReason = noDevice};
  const auto pinned = std::make_shared<PinnedMemory>(driver);
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    int device = 0;
    driver.check(driver.getDevice(&device, ordinal), "query a device");
    platform.devices.push_back(std::make_unique<OwnDevice>(pinned, device));
  }
  Discovery discovery;
  discovery.platforms.push_back(std::move(platform));
  return discovery;
}

} // namespace dpcxx::runtime::gpu
