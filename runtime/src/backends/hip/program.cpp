#include "runtime/src/backends/hip/program.hpp"

#include "runtime/src/backends/hip/library.hpp"

namespace dpcxx::runtime::hip {
namespace {

class HipKernel final : public GpuKernel {
public:
  using GpuKernel::GpuKernel;

  /// The hardware counts work-items, in 32 bits. The parts along y and z are small enough.
  void adapt(KernelCall &call, const Launch &) override {
    if (const uint64_t count = uint64_t{call.grid[0]} * call.block[0]; count > UINT32_MAX)
      throw sycl::exception(sycl::errc::nd_range,
                            "the launch has " + std::to_string(count) +
                                " work-items in its last dimension, and an AMD GPU's limit is " +
                                std::to_string(UINT32_MAX));
  }
};

/// HIP may read the code for as long as the module lives, so this base is destroyed last.
struct KeptCode {
  const std::vector<uint64_t> code;
};

class HipProgram final : KeptCode, public GpuProgram {
public:
  HipProgram(Context &context, const DeviceProperties &device, const abi::Image &image,
             std::span<const std::byte> codeObject)
      : KeptCode{alignedCopyOf(codeObject)}, GpuProgram(context, device) {
    const Context::Scope scope(context);
    opaque::Module *loaded = nullptr;
    if (const Status status = library.loadModule(&loaded, code.data()); !succeeded(status))
      throw sycl::exception(sycl::errc::build,
                            "HIP refused the device code: " + library.describe(status) +
                                "\n  image: " + image.architecture + "\n  device: " + device.name +
                                ", " + device.architecture + "\n  driver: " + device.driverVersion +
                                "\n  AMD_LOG_LEVEL=1 makes HIP say why.");
    module = loaded;
  }

private:
  std::unique_ptr<GpuKernel> createKernel(const abi::Kernel &description) override {
    return std::make_unique<HipKernel>(library, module, description, device);
  }
};

} // namespace

std::unique_ptr<Program> loadProgram(Context &context, const DeviceProperties &device,
                                     const abi::Image &image,
                                     std::span<const std::byte> codeObject) {
  return std::make_unique<HipProgram>(context, device, image, codeObject);
}

} // namespace dpcxx::runtime::hip
