// The native_cpu back end: one platform with one device, the processors that the program runs on.
#include "runtime/src/backends/cpu/kernel.hpp"

#include "runtime/abi/cpu_kernel.hpp"
#include "runtime/src/backends/cpu/container.hpp"
#include "runtime/src/backends/cpu/stream.hpp"
#include "runtime/src/backends/cpu/thread_pool.hpp"

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <map>
#include <string>

#include <unistd.h>

#ifdef __x86_64__
#include <cpuid.h>
#endif

namespace dpcxx::runtime::cpu {
namespace {

/// Unlike `sysconf`, this counts the file cache that the system would give up.
uint64_t availableMemory() {
  std::ifstream table("/proc/meminfo");
  uint64_t kibibytes = 0;
  for (std::string word; table >> word;)
    if (word == "MemAvailable:" && table >> kibibytes)
      return kibibytes << 10;
  return uint64_t(sysconf(_SC_AVPHYS_PAGES)) * sysconf(_SC_PAGESIZE);
}

// Reading /proc/cpuinfo would take longer than running a small program.
void identifyProcessor(DeviceProperties &properties) {
  properties.name = "Host CPU";
  properties.vendor = "Unknown";
#ifdef __x86_64__
  properties.knownArchitecture = sycl::ext::oneapi::experimental::architecture::x86_64;
  unsigned vendor[4] = {}, brand[13] = {}, highest;
  __cpuid(0, highest, vendor[0], vendor[2], vendor[1]);
  properties.vendor = reinterpret_cast<const char *>(vendor);
  properties.vendorId = properties.vendor == "GenuineIntel"   ? 0x8086
                        : properties.vendor == "AuthenticAMD" ? 0x1022
                                                              : 0;
  unsigned signature[4] = {};
  __cpuid(1, signature[0], signature[1], signature[2], signature[3]);
  properties.deviceId = signature[0];
  for (size_t part = 0; part < 3; ++part) {
    unsigned *words = brand + 4 * part;
    __cpuid(0x80000002 + part, words[0], words[1], words[2], words[3]);
  }
  const std::string name = reinterpret_cast<const char *>(brand);
  if (const size_t first = name.find_first_not_of(' '); first != std::string::npos)
    properties.name = name.substr(first, name.find_last_not_of(' ') + 1 - first);
#endif
  if (FILE *file = std::fopen("/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq", "re")) {
    if (unsigned kilohertz = 0; std::fscanf(file, "%u", &kilohertz) == 1)
      properties.clockMegahertz = kilohertz / 1000;
    std::fclose(file);
  }
}

DeviceProperties describeDevice(uint32_t threads) {
  const auto setting = [](int name) { return static_cast<uint64_t>(std::max(sysconf(name), 0L)); };
  constexpr size_t Items = abi::CpuMaxWorkGroupSize;
  const uint64_t memory =
      std::min(setting(_SC_PHYS_PAGES) * setting(_SC_PAGESIZE), Container().memory());
  DeviceProperties properties = {
      .version = "1.0",
      .driverVersion = std::to_string(abi::CpuKernelVersion) + ".0",
      .computeUnits = threads,
      .maxSubDevices = threads > 1 ? threads : 0,
      .maxWorkGroupSize = Items,
      .maxWorkItemSizes = {Items, Items, Items},
      .subGroupSizes = {1, 2, 4, 8, 16, 32},
      .unlistedSubGroupSize = 64,
      .subGroupsDiverge = true,
      .maxParameterSize = size_t(1) << 20,
      .vectorBytes = std::min(vectorBytes(), 32U),
      .globalMemorySize = memory,
      .maxAllocationSize = memory,
      .reportsFreeMemory = true,
      .cacheSize = setting(_SC_LEVEL2_CACHE_SIZE),
      .localMemorySize = LocalMemoryLimit,
      .sharesHostMemory = true,
      .fp16 = true,
      .fp64 = true,
      .atomic64 = true,
      .hostAllocations = true,
      .sharedAllocations = true,
      .concurrentHostAtomics = true,
      .concurrentSharedAtomics = true,
      .timesAnyStream = true,
      .subGroupClock = true,
      .workGroupClock = true,
      .deviceClock = true,
      .realtimeClock = true,
      .realtimeTicksPerSecond = 1'000'000'000,
  };
  identifyProcessor(properties);
  return properties;
}

/// The code is part of the program already.
class CpuProgram final : public Program {
public:
  Kernel &kernel(const abi::Kernel &record) override {
    const std::unique_lock held = ThreadPool::instance().lock();
    return kernels.try_emplace(&record, record).first->second;
  }
  void *nativeHandle() override { return this; }

private:
  std::map<const abi::Kernel *, CpuKernel> kernels;
};

class CpuDevice final : public Device {
public:
  explicit CpuDevice(uint32_t threads) : description(describeDevice(threads)) {}
  std::unique_ptr<Device> createSubDevice(uint32_t threads) override {
    return std::make_unique<CpuDevice>(threads);
  }
  const DeviceProperties &properties() const override { return description; }
  unsigned suitability(const abi::Image &image) const override {
    return image.format == abi::HostCodeFormat;
  }
  std::unique_ptr<Program> load(const abi::Image &, std::span<const std::byte>,
                                std::span<const std::byte>) override {
    return std::make_unique<CpuProgram>();
  }
  std::unique_ptr<Stream> createStream(StreamOptions) override {
    return cpu::createStream(description.computeUnits);
  }
  void *allocate(MemoryKind, size_t size, size_t alignment) override {
    return allocateBlock(size, alignment);
  }
  void free(MemoryKind, void *block) override { freeBlock(block, std::nullopt); }
  void freeAfter(std::span<Stream *const> users, MemoryKind, void *block) override {
    freeBlock(block, users);
  }
  size_t concurrentGroups(Kernel &, size_t, size_t) override {
    // If other queues keep the pool busy, each group needs one of the limited extra threads.
    return std::min(description.computeUnits, 1024U);
  }
  uint64_t freeMemory() override { return std::min(availableMemory(), Container().freeMemory()); }
  uint64_t now() override { return steadyNanoseconds(); }
  void *nativeHandle() override { return this; }
  void *nativeContext() override { return this; }

private:
  const DeviceProperties description;
};

Discovery discover() {
  Discovery found;
  Platform &platform = found.platforms.emplace_back(
      Platform{.name = "dpcxx native CPU", .vendor = "dpcxx", .version = "1.0"});
  platform.devices.push_back(std::make_unique<CpuDevice>(threadLimit()));
  return found;
}

const Backend backend("native_cpu", sycl::backend::ext_oneapi_native_cpu, "native_cpu",
                      abi::HostCodeFormat, discover,
                      {.preference = 1,
                       .mayHaveGpu = [] { return false; },
                       .isHost = true,
                       .survivesFork = true,
                       .outlivesStaticObjects = true});

} // namespace
} // namespace dpcxx::runtime::cpu
