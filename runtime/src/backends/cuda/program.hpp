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
  CudaKernel(CUfunc_st *, const abi::Kernel &, const DeviceProperties &, size_t spillSize);

  const Limits &limits() const override { return knownLimits; }
  void *nativeHandle() override { return function; }

  /// Returns the dynamic shared memory for a launch whose local accessors take this many bytes.
  size_t reserveSharedMemory(size_t accessorSize);

  CUfunc_st *const function;
  const abi::Kernel &description;

private:
  const size_t spillSize;
  Limits knownLimits;
  /// Of dynamic shared memory.
  size_t availableSize;
  std::atomic<size_t> reservedSize;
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
