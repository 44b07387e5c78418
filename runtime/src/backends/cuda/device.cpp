// Finds the GPUs, and describes them and their memory to the runtime.
#include "runtime/abi/cuda_kernel.hpp"
#include "runtime/src/backends/cuda/block_shape.hpp"
#include "runtime/src/backends/cuda/graph.hpp"
#include "runtime/src/backends/cuda/pinned_memory.hpp"
#include "runtime/src/backends/cuda/program.hpp"
#include "runtime/src/backends/cuda/stream.hpp"

#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <string_view>

namespace dpcxx::runtime::cuda {

namespace {

int attributeOf(int device, DeviceAttribute attribute) {
  int value = 0;
  check(driver.getDeviceAttribute(&value, attribute, device), "query a device");
  return value;
}

/// 90 for sm_90.
unsigned capabilityOf(int device) {
  return attributeOf(device, DeviceAttribute::CapabilityMajor) * 10 +
         attributeOf(device, DeviceAttribute::CapabilityMinor);
}

/// 0 with drivers before CUDA 12.8, which do not tell. Programs ask without testing the aspect.
uint32_t modelOf(int device) {
  int ids = 0;
  driver.getDeviceAttribute(&ids, DeviceAttribute::PciDeviceAndVendor, device);
  return static_cast<uint32_t>(ids) >> 16;
}

std::string pciAddressOf(int device) {
  using enum DeviceAttribute;
  char text[32];
  std::snprintf(text, sizeof text, "%04x:%02x:%02x.0", attributeOf(device, PciDomain),
                attributeOf(device, PciBus), attributeOf(device, PciSlot));
  return text;
}

DeviceProperties propertiesOf(int device) {
  using enum DeviceAttribute;
  const auto query = [&](DeviceAttribute attribute) -> uint32_t {
    return attributeOf(device, attribute);
  };
  char name[256] = {};
  check(driver.getDeviceName(name, sizeof name - 1, device), "query a device");
  size_t memory = 0;
  check(driver.getTotalMemory(&memory, device), "query a device");
  const unsigned capability = capabilityOf(device);
  const bool hostAtomics = query(HostNativeAtomics) != 0;
  // Launches beyond the grid's own limits run in parts.
  constexpr size_t MaxGroups = INT32_MAX;
  return {.type = DeviceProperties::Type::Gpu,
          .name = name,
          .vendor = "NVIDIA Corporation",
          .version = std::to_string(capability / 10) + "." + std::to_string(capability % 10),
          .driverVersion = "CUDA " + driverVersion(),
          .architecture = "sm_" + std::to_string(capability),
          .knownArchitecture = sycl::detail::nvidia_architecture(10 * capability),
          .unusableReason = !query(UnifiedAddressing) ? "it has no unified addressing"
                            : query(ComputeMode) == ComputeModeProhibited
                                ? "its compute mode is 'prohibited'"
                                : "",
          .vendorId = 0x10de,
          .deviceId = modelOf(device),
          .pciAddress = pciAddressOf(device),
          .memoryClockMegahertz = query(MemoryClockKilohertz) / 1000,
          .memoryBusBits = query(MemoryBusWidth),
          .computeUnits = query(MultiprocessorCount),
          .clockMegahertz = query(ClockKilohertz) / 1000,
          .maxWorkGroupSize = query(MaxThreadsPerBlock),
          .maxWorkItemSizes = {query(MaxBlockSizeX), query(MaxBlockSizeY), query(MaxBlockSizeZ)},
          .maxGroupCounts = {MaxGroups, MaxGroups, MaxGroups},
          .subGroupSizes = {std::begin(abi::CudaSubGroupSizes), std::end(abi::CudaSubGroupSizes)},
          .subGroupsProgressIndependently = true,
          .subGroupsDiverge = true,
          .maxParameterSize = capability >= 70 ? 32600U : 4000U,
          .globalMemorySize = memory,
          .maxAllocationSize = memory,
          .reportsFreeMemory = true,
          .cacheSize = query(L2CacheSize),
          .cacheLineSize = 128,
          .localMemorySize =
              std::max(query(SharedMemoryPerBlock), query(SharedMemoryPerBlockOptIn)),
          .dedicatedLocalMemory = true,
          .errorCorrection = query(EccEnabled) != 0,
          .fp16 = true,
          .fp64 = true,
          .atomic64 = true,
          .hostAllocations = true,
          .sharedAllocations = true,
          .concurrentHostAtomics = hostAtomics,
          .concurrentSharedAtomics = query(ConcurrentManagedAccess) != 0,
          .timerResolutionNanoseconds = 1000,
          .timesAnyStream = true,
          .subGroupClock = true,
          .workGroupClock = true,
          .deviceClock = true,
          .realtimeClock = true,
          .vendorProvidedRealtimeClock = true,
          .realtimeTicksPerSecond = 1'000'000'000};
}

uint64_t hostMemorySize() {
  static const uint64_t size = uint64_t(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  return size;
}

class CudaDevice final : public Device {
public:
  explicit CudaDevice(int device)
      : context(device), allocator(context), clock(context), known(propertiesOf(device)),
        capability(capabilityOf(device)) {}

  const DeviceProperties &properties() const override { return known; }
  unsigned suitability(const abi::Image &) const override;

  std::unique_ptr<Program> load(const abi::Image &image, std::span<const std::byte> code,
                                std::span<const std::byte>) override {
    return std::make_unique<CudaProgram>(context, known, image, code);
  }
  std::unique_ptr<Stream> createStream(StreamOptions options) override {
    return std::make_unique<CudaStream>(context, allocator, clock, known, options.priority);
  }
  std::unique_ptr<GraphBuilder> createGraphBuilder() override {
    return cuda::createGraphBuilder(context, allocator.sharedScalars, known);
  }

  void *allocate(MemoryKind kind, size_t size, size_t alignment) override {
    // On such a device the host crashes if it touches any managed memory while any kernel runs.
    if (kind == MemoryKind::Shared && !known.concurrentSharedAtomics)
      kind = MemoryKind::Host;
    // The driver grants any amount of managed memory, and fails only when it is touched. What does
    // not fit on the device is paged to the host.
    if (kind == MemoryKind::Shared && size > known.globalMemorySize + hostMemorySize())
      return nullptr;
    return allocator.allocate(kind, size, alignment);
  }
  void free(MemoryKind, void *address) override { allocator.free(address, std::nullopt); }
  void freeAfter(std::span<Stream *const> streams, MemoryKind, void *address) override {
    allocator.free(address, streams);
  }
  void freeUnused(MemoryKind, void *address) override { allocator.freeUnused(address); }

  void pinHostMemory(const void *address, size_t size) override {
    const Context::Scope scope(context);
    cuda::pinHostMemory(address, size);
  }
  void unpinHostMemory(const void *address) override {
    const Context::Scope scope(context);
    cuda::unpinHostMemory(address);
  }

  bool canAccessPeer(Device &peer, bool withAtomics) override {
    const auto has = [&](PeerAttribute attribute) {
      int value = 0;
      check(driver.getPeerAttribute(&value, attribute, context.device, contextOf(peer).device),
            "query a pair of devices");
      return value != 0;
    };
    return has(PeerAttribute::AccessSupported) &&
           (!withAtomics || has(PeerAttribute::NativeAtomics));
  }
  void setPeerAccess(Device &peer, bool isEnabled) override {
    CUctx_st *const other = contextOf(peer).handle();
    const Context::Scope scope(context);
    const Status status =
        isEnabled ? driver.enablePeerAccess(other, 0) : driver.disablePeerAccess(other);
    // A CUDA library in the same process may have been first.
    if (status != Status::PeerAccessAlreadyEnabled && status != Status::PeerAccessNotEnabled)
      check(status, "change the access to a peer");
  }

  size_t concurrentGroups(Kernel &kernel, size_t groupSize, size_t localMemorySize) override {
    auto &native = static_cast<CudaKernel &>(kernel);
    const Context::Scope scope(context);
    int perUnit = 0;
    const Status status =
        driver.getOccupancy(&perUnit, native.function, static_cast<int>(groupSize),
                            native.reserveSharedMemory(localMemorySize));
    return status == Status::Success ? size_t(perUnit) * known.computeUnits : 1;
  }

  uint64_t freeMemory() override {
    const Context::Scope scope(context);
    allocator.trim();
    size_t available = 0, total = 0;
    check(driver.getFreeMemory(&available, &total), "query a device");
    return available;
  }
  uint64_t now() override { return clock.now(); }
  void *nativeHandle() override { return reinterpret_cast<void *>(intptr_t{context.device}); }
  void *nativeContext() override { return context.handle(); }
  void bindToThread() override {
    CUctx_st *current = nullptr;
    driver.getCurrentContext(&current);
    if (!current)
      check(driver.setCurrentContext(context.handle()), "open the device");
  }
  void runBound(const std::function<void()> &code) override {
    const Context::Scope scope(context);
    code();
  }

private:
  static Context &contextOf(Device &device) { return static_cast<CudaDevice &>(device).context; }

  Context context;
  Allocator allocator;
  Clock clock;
  const DeviceProperties known;
  const unsigned capability;
};

/// The major version, except that CUDA 12's sm_101 is CUDA 13's sm_110.
unsigned familyOf(unsigned capability) { return capability == 101 ? 11 : capability / 10; }

/// An image runs on its own architecture and, through its PTX, on later ones. The suffix "a" ties
/// it to one architecture, and "f" to one family.
unsigned CudaDevice::suitability(const abi::Image &image) const {
  constexpr std::string_view Prefix = "sm_";
  const std::string_view name = image.architecture;
  if (image.format != abi::FatbinaryFormat || !name.starts_with(Prefix))
    return 0;
  unsigned built = 0;
  const std::string_view suffix =
      std::from_chars(name.data() + Prefix.size(), name.data() + name.size(), built).ptr;
  if (built > capability || (suffix == "a" && built != capability) ||
      (suffix == "f" && familyOf(built) != familyOf(capability)))
    return 0;
  return 3 * built + (suffix == "a" ? 2 : suffix == "f" ? 1 : 0);
}

Discovery discover() try {
  loadDriver();
  Platform platform = {
      .name = "NVIDIA CUDA", .vendor = "NVIDIA Corporation", .version = "CUDA " + driverVersion()};
  int count = 0;
  check(driver.getDeviceCount(&count), "count the devices");
  if (count == 0)
    return {.absenceReason = "the NVIDIA driver finds no GPU"};
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    int device = 0;
    check(driver.getDevice(&device, ordinal), "query a device");
    platform.devices.push_back(std::make_unique<CudaDevice>(device));
  }
  Discovery discovery;
  discovery.platforms.push_back(std::move(platform));
  return discovery;
} catch (const sycl::exception &error) {
  return {.absenceReason = error.what()};
}

const Backend backend("cuda", sycl::backend::ext_oneapi_cuda, "nvptx64-nvidia-cuda",
                      abi::FatbinaryFormat, discover,
                      {.preference = 2,
                       .mayHaveCpu = false,
                       .outlivesStaticObjects = keepDriverUntilExit(),
                       .devicesArePeers = true,
                       .threadPrefix = "cuda"});

} // namespace

} // namespace dpcxx::runtime::cuda
