#include "runtime/src/backends/gpu/program.hpp"

#include "runtime/abi/gpu_kernel.hpp"
#include "runtime/src/arithmetic.hpp"
#include "runtime/src/backends/gpu/block_shape.hpp"

#include <cstring>

namespace dpcxx::runtime::gpu {

namespace {

size_t roundUpToUnit(size_t size) { return roundUp(size, abi::SpillUnit); }

opaque::Function *functionOf(const Driver &driver, opaque::Module *module,
                             const abi::Kernel &kernel) {
  opaque::Function *function = nullptr;
  if (const Status status = driver.getFunction(&function, module, kernel.entry); !succeeded(status))
    throw sycl::exception(sycl::errc::build,
                          std::string(driver.name) + " could not load the kernel '" +
                              kernel.displayName + "': " + driver.describe(status));
  return function;
}

size_t spillSizeOf(const Driver &driver, opaque::Module *module, const std::string &kernel) {
  // Not every driver gives the size alone.
  void *address = nullptr;
  size_t size = 1;
  driver.check(driver.getGlobal(&address, &size, module, (kernel + abi::SpillSizeSuffix).c_str()),
               "query a kernel");
  return (size - 1) * abi::SpillUnit;
}

} // namespace

GpuKernel::GpuKernel(const Driver &driver, opaque::Module *module, const abi::Kernel &description,
                     const DeviceProperties &device)
    : driver(driver), function(functionOf(driver, module, description)), description(description),
      spillSize(spillSizeOf(driver, module, description.entry)) {
  const auto query = [&](FunctionAttribute attribute) -> size_t {
    int value = 0;
    driver.check(driver.getFunctionAttribute(&value, attribute, function), "query a kernel");
    return value;
  };
  const size_t staticSize = query(FunctionAttribute::StaticSharedSize);
  const size_t maxThreads = query(FunctionAttribute::MaxThreadsPerBlock);
  const uint32_t warpSize = warpSizeOf(device);
  knownLimits = {// A driver that has shut down reports nothing.
                 .maxWorkGroupSize = maxThreads ? maxThreads : device.maxWorkGroupSize,
                 .preferredWorkGroupMultiple = warpSize,
                 .privateMemorySize = query(FunctionAttribute::LocalSize),
                 .staticLocalMemorySize = roundUpToUnit(staticSize) + spillSize,
                 .subGroupSize = abi::gpuSubGroupSize(description.requiredSubGroupSize, warpSize)};
  availableSize = device.localMemorySize - roundUpToUnit(staticSize);
  reservedSize = query(FunctionAttribute::MaxDynamicSharedSize);
}

size_t GpuKernel::reserveSharedMemory(size_t accessorSize) {
  const size_t size = spillSize ? roundUpToUnit(accessorSize) + spillSize : accessorSize;
  // A kernel may have to opt in to more than every GPU has.
  if (size > reservedSize.load(std::memory_order_acquire)) {
    driver.check(driver.setFunctionAttribute(function, FunctionAttribute::MaxDynamicSharedSize,
                                             static_cast<int>(availableSize)),
                 "reserve local memory");
    reservedSize.store(availableSize, std::memory_order_release);
  }
  return size;
}

GpuProgram::~GpuProgram() {
  if (!module)
    return;
  const Context::Scope scope(context);
  context.driver.unloadModule(module);
}

Kernel &GpuProgram::kernel(const abi::Kernel &description) {
  const std::lock_guard lock(mutex);
  std::unique_ptr<GpuKernel> &known = kernels[description.symbol];
  if (!known) {
    const Context::Scope scope(context);
    known = createKernel(description);
  }
  return *known;
}

std::vector<uint64_t> alignedCopyOf(std::span<const std::byte> code) {
  std::vector<uint64_t> aligned(code.size() / sizeof(uint64_t) + 1);
  std::memcpy(aligned.data(), code.data(), code.size());
  return aligned;
}

} // namespace dpcxx::runtime::gpu
