#pragma once

#include "runtime/abi/cpu_kernel.hpp"
#include "runtime/src/backends/backend.hpp"

#include <array>
#include <atomic>

namespace dpcxx::runtime::cpu {

inline constexpr size_t LocalMemoryLimit = size_t(1) << 20;

/// 64 if this processor runs the x86-64-v4 version of kernels, 32 for x86-64-v3, and else 16.
unsigned vectorBytes();

/// A launch without its closure.
struct LaunchShape {
  abi::LaunchInfo info;
  std::array<size_t, 3> localSize;
  size_t localMemorySize;
  bool isCooperative = false;
};

class CpuKernel final : public Kernel {
public:
  explicit CpuKernel(const abi::Kernel &);

  const Limits &limits() const override { return kernelLimits; }
  void *nativeHandle() override { return const_cast<abi::CpuKernel *>(&code); }

  /// Throws if a thread's stack is too small for the kernel.
  void check() const;
  /// Runs on a thread of the pool. Throws if there is no memory for the work-items.
  void run(const void *closure, const LaunchShape &);

private:
  const abi::CpuKernel &code;
  Limits kernelLimits;
  /// Of the last launch.
  std::atomic<float> nanosecondsPerItem;
};

} // namespace dpcxx::runtime::cpu
