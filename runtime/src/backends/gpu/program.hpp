#pragma once

#include "runtime/src/backends/gpu/context.hpp"

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <string>

namespace dpcxx::runtime::gpu {

class GpuKernel : public Kernel {
public:
  /// The context must be current.
  GpuKernel(const Driver &, opaque::Module *, const abi::Kernel &, const DeviceProperties &);

  const Limits &limits() const override { return knownLimits; }
  void *nativeHandle() override { return function; }

  /// Returns the dynamic shared memory for a launch whose local accessors take this many bytes.
  size_t reserveSharedMemory(size_t accessorSize);
  size_t maxDynamicSharedSize() const { return availableSize; }
  /// Has the last word on a whole launch, in a stream or a graph. The context is current.
  virtual void adapt(KernelCall &, const Launch &) {}

  const Driver &driver;
  opaque::Function *const function;
  const abi::Kernel &description;
  /// Whether it waits by itself for the kernel before it in a stream.
  bool mayStartEarly = false;

protected:
  Limits knownLimits;

private:
  const size_t spillSize;
  /// Of dynamic shared memory.
  size_t availableSize;
  std::atomic<size_t> reservedSize;
};

/// The constructor of a derived class loads the module.
class GpuProgram : public Program {
public:
  ~GpuProgram() override;

  Kernel &kernel(const abi::Kernel &) final;
  void *nativeHandle() final { return module; }

protected:
  GpuProgram(Context &context, const DeviceProperties &device) : context(context), device(device) {}
  /// The context is current.
  virtual std::unique_ptr<GpuKernel> createKernel(const abi::Kernel &description) {
    return std::make_unique<GpuKernel>(context.driver, module, description, device);
  }

  Context &context;
  const DeviceProperties &device;
  opaque::Module *module = nullptr;

private:
  std::mutex mutex;
  std::map<std::string, std::unique_ptr<GpuKernel>> kernels;
};

/// Drivers read the headers of an image in place, so they need an aligned copy.
std::vector<uint64_t> alignedCopyOf(std::span<const std::byte> code);

} // namespace dpcxx::runtime::gpu
