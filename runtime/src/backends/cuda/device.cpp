// Finds NVIDIA's GPUs, and describes them to the runtime.
#include "runtime/src/backends/gpu/device.hpp"
#include "runtime/abi/cuda_kernel.hpp"
#include "runtime/src/backends/cuda/compiler.hpp"
#include "runtime/src/backends/cuda/program.hpp"
#include "runtime/src/environment.hpp"

#include <algorithm>
#include <charconv>
#include <string_view>

namespace dpcxx::runtime::cuda {

namespace {

int attributeOf(int device, DeviceAttribute attribute) {
  int value = 0;
  driver.check(driver.getDeviceAttribute(&value, attribute, device), "query a device");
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

DeviceProperties propertiesOf(int device) {
  using enum DeviceAttribute;
  const auto query = [&](DeviceAttribute attribute) -> uint32_t {
    return attributeOf(device, attribute);
  };
  DeviceProperties known = commonPropertiesOf(driver, device, abi::CudaWarpSize);
  addAttributes<DeviceAttribute>(known, query);
  const unsigned capability = capabilityOf(device);
  known.vendor = "NVIDIA Corporation";
  known.version = std::to_string(capability / 10) + "." + std::to_string(capability % 10);
  known.driverVersion = "CUDA " + driverVersion();
  known.architecture = "sm_" + std::to_string(capability);
  known.knownArchitecture = sycl::detail::nvidia_architecture(10 * capability);
  if (!query(UnifiedAddressing))
    known.unusableReason = "it has no unified addressing";
  else if (query(ComputeMode) == ComputeModeProhibited)
    known.unusableReason = "its compute mode is 'prohibited'";
  known.vendorId = 0x10de;
  known.deviceId = modelOf(device);
  known.maxParameterSize = capability >= 70 ? 32600U : 4000U;
  known.localMemorySize =
      std::max<uint64_t>(known.localMemorySize, query(SharedMemoryPerBlockOptIn));
  known.nativeSpecializationConstants = true;
  known.realtimeTicksPerSecond = 1'000'000'000;
  return known;
}

class CudaDevice final : public GpuDevice {
public:
  CudaDevice(std::shared_ptr<PinnedMemory> pinned, int device)
      : GpuDevice(cuda::driver, std::move(pinned), device, propertiesOf(device)),
        capability(capabilityOf(device)) {}

  unsigned suitability(const abi::Image &) const override;
  bool wantsEarlyLoad(const abi::Image &) const override;
  std::unique_ptr<Program> load(const abi::Image &image, std::span<const std::byte> code,
                                std::span<const std::byte> constants) override {
    return std::make_unique<CudaProgram>(context, known, image, code, constants);
  }

private:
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

/// Not if the driver would have to compile it.
bool CudaDevice::wantsEarlyLoad(const abi::Image &image) const {
  constexpr uint64_t MaxSize = 1 << 20;
  const std::string_view name = image.architecture;
  return (name == known.architecture || name == known.architecture + "a") &&
         image.specializationConstantCount == 0 &&
         std::max(image.codeSize, image.uncompressedSize) <= MaxSize &&
         environment("CUDA_MODULE_LOADING") != "LAZY";
}

Discovery discover() try {
  loadDriver();
  driver.beforeWaiting = startCompiling;
  return discoverDevices<CudaDevice>(
      driver,
      {.name = "NVIDIA CUDA", .vendor = "NVIDIA Corporation", .version = "CUDA " + driverVersion()},
      "the NVIDIA driver finds no GPU");
} catch (const sycl::exception &error) {
  return {.absenceReason = error.what()};
}

void noteImage(const abi::Image &image) {
  if (image.specializationConstantCount != 0)
    openCompiler();
}

const Backend backend("cuda", sycl::backend::ext_oneapi_cuda, "nvptx64-nvidia-cuda",
                      abi::FatbinaryFormat, discover,
                      {.preference = 2,
                       .mayHaveCpu = false,
                       .outlivesStaticObjects = keepDriverUntilExit(),
                       .devicesArePeers = true,
                       .threadPrefix = "cuda",
                       .noteImage = noteImage});

} // namespace

} // namespace dpcxx::runtime::cuda
