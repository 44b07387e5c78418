#pragma once

#include "runtime/src/backends/opencl/device.hpp"

#include <mutex>

namespace dpcxx::runtime::opencl {

class OpenClKernel final : public Kernel {
public:
  /// `serialCapacity` is the largest work-group of a kernel from `serializeKernels`, or else 0.
  OpenClKernel(OpenClDevice &, OwnedKernel, const abi::Kernel &, size_t serialCapacity = 0);

  const Limits &limits() const override { return described; }
  void *nativeHandle() override { return handle; }

  const OwnedKernel handle;
  const abi::Kernel &record;
  const bool isSerial;
  /// The arguments are the kernel object's state, so a launch holds this until it is enqueued.
  std::mutex argumentsMutex;
  /// Where a launch pads its closure.
  std::vector<std::byte> closure;
  bool wasLaunched = false;

private:
  Limits described{};
};

std::unique_ptr<Program> buildProgram(OpenClDevice &, const abi::Image &,
                                      std::span<const std::byte> code,
                                      std::span<const std::byte> specializationConstants);

} // namespace dpcxx::runtime::opencl
