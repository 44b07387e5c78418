// Finds AMD's GPUs, and describes them to the runtime.
#include "runtime/src/backends/gpu/device.hpp"
#include "runtime/abi/hip_kernel.hpp"
#include "runtime/src/backends/hip/adapters.hpp"
#include "runtime/src/backends/hip/library.hpp"
#include "runtime/src/backends/hip/program.hpp"

#include <algorithm>
#include <cstring>
#include <fstream>
#include <string_view>

namespace dpcxx::runtime::hip {
namespace {

constexpr char Vendor[] = "AMD Corporation";

uint32_t attributeOf(int device, DeviceAttribute attribute) {
  int value = 0;
  library.check(library.getDeviceAttribute(&value, attribute, device), "query a device");
  return value;
}

/// Such as "gfx90a:sramecc+:xnack-".
std::string targetIdOf(int device) {
  PropertyBlock block = {};
  library.check(library.getProperties(&block, device), "query a device");
  return {block.targetId, strnlen(block.targetId, sizeof block.targetId)};
}

std::string_view processorOf(std::string_view targetId) {
  return targetId.substr(0, targetId.find(':'));
}

/// 0 where the system does not tell. Programs ask without testing the aspect.
uint32_t modelAt(const std::string &pciAddress) {
  uint32_t model = 0;
  std::ifstream("/sys/bus/pci/devices/" + pciAddress + "/device") >> std::hex >> model;
  return model;
}

DeviceProperties propertiesOf(int device) {
  const auto query = [&](DeviceAttribute attribute) { return attributeOf(device, attribute); };
  DeviceProperties known = commonPropertiesOf(library, device, query(DeviceAttribute::WarpSize));
  addAttributes<DeviceAttribute>(known, query);
  known.vendor = Vendor;
  known.version = targetIdOf(device);
  known.driverVersion = libraryVersion();
  known.architecture = processorOf(known.version);
  known.knownArchitecture = abi::amdArchitectureOf(known.version);
  // Without the system's list of models, HIP knows no name.
  if (known.name.empty())
    known.name = "AMD " + known.architecture;
  known.vendorId = 0x1002;
  known.deviceId = modelAt(known.pciAddress);
  known.maxParameterSize = 4000;
  known.realtimeTicksPerSecond = uint64_t{query(DeviceAttribute::WallClockKilohertz)} * 1000;
  return known;
}

class HipDevice final : public GpuDevice {
public:
  HipDevice(std::shared_ptr<PinnedMemory> pinned, int device)
      : GpuDevice(library, std::move(pinned), device, propertiesOf(device)),
        launchesCooperatively(attributeOf(device, DeviceAttribute::CooperativeLaunch) != 0) {}

  unsigned suitability(const abi::Image &) const override;
  std::unique_ptr<Program> load(const abi::Image &image, std::span<const std::byte> code,
                                std::span<const std::byte>) override {
    return loadProgram(context, known, image, code);
  }
  size_t concurrentGroups(Kernel &kernel, size_t groupSize, size_t localMemorySize) override {
    return launchesCooperatively ? GpuDevice::concurrentGroups(kernel, groupSize, localMemorySize)
                                 : 1;
  }
  void *nativeContext() override {
    opaque::Context *native = nullptr;
    library.check(library.retainNativeContext(&native, context.device), "give a context");
    return native;
  }

private:
  const bool launchesCooperatively;
};

/// An image runs on its own processor, if that has each feature as the image states it.
unsigned HipDevice::suitability(const abi::Image &image) const {
  if (image.format != abi::CodeObjectFormat ||
      processorOf(image.architecture) != known.architecture)
    return 0;
  unsigned rank = 1;
  for (auto rest = std::string_view(image.architecture).substr(known.architecture.size());
       !rest.empty(); ++rank) {
    const std::string_view feature = rest.substr(0, rest.find(':', 1));
    if (known.version.find(feature) == std::string::npos)
      return 0;
    rest.remove_prefix(feature.size());
  }
  return rank;
}

Discovery discover() try {
  loadLibrary();
  addAdapters();
  return discoverDevices<HipDevice>(
      library, {.name = "AMD HIP", .vendor = Vendor, .version = libraryVersion()},
      "HIP finds no GPU");
} catch (const sycl::exception &error) {
  return {.absenceReason = error.what()};
}

const Backend backend("hip", sycl::backend::ext_oneapi_hip, "amdgcn-amd-amdhsa",
                      abi::CodeObjectFormat, discover,
                      {.preference = 1,
                       .mayHaveGpu = mayHaveGpu,
                       .mayHaveCpu = false,
                       .devicesArePeers = true,
                       .noteImage = [](const abi::Image &) { keepLibraryUntilExit(); }});

} // namespace
} // namespace dpcxx::runtime::hip
