#pragma once

#include "runtime/src/backends/cuda/context.hpp"

#include <atomic>
#include <map>
#include <mutex>
#include <span>
#include <string>

namespace dpcxx::runtime::cuda {

class CudaKernel final : public Kernel {
public:
  /// The context must be current.
  CudaKernel(CUfunc_st *, const abi::Kernel &, const DeviceProperties &);

  const Limits &limits() const override { return knownLimits; }
  void *nativeHandle() override { return function; }

  /// A kernel has to opt in to more local memory than every GPU has.
  void reserveLocalMemory(size_t size) {
    if (size > reservedLocalMemory.load(std::memory_order_acquire))
      reserveAllLocalMemory();
  }

  CUfunc_st *const function;
  const abi::Kernel &description;

private:
  void reserveAllLocalMemory();

  Limits knownLimits;
  size_t availableLocalMemory;
  std::atomic<size_t> reservedLocalMemory;
};

class CudaProgram final : public Program {
public:
  CudaProgram(Context &, const DeviceProperties &, const abi::Image &,
              std::span<const std::byte> fatbinary);
  ~CudaProgram() override;

  Kernel &kernel(const abi::Kernel &) override;
  void *nativeHandle() override { return module; }

private:
  Context &context;
  const DeviceProperties &device;
  CUmod_st *module = nullptr;
  std::mutex mutex;
  std::map<std::string, CudaKernel> kernels;
};

} // namespace dpcxx::runtime::cuda
