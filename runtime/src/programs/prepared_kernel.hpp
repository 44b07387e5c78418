// From a kernel in host code to what a stream needs to launch it.
#pragma once

#include "runtime/src/programs/device_variables.hpp"

#include <memory>
#include <vector>

namespace dpcxx::runtime {

struct PreparedKernel {
  Kernel &kernel;
  const abi::Kernel &description;
  /// Device memory with the default specialization constants, if the kernel reads them from memory.
  const void *defaultConstants;
  /// Null for a foreign kernel.
  const ImageRecord *image;
  void *nativeProgram;
  /// If not empty, each launch puts these on the device in place of `defaultConstants`.
  std::vector<std::byte> constants = {};
};

/// Valid until the kernel's library is closed. It counts references only if it is specialized.
using PreparedKernelPtr = std::shared_ptr<const PreparedKernel>;

inline PreparedKernelPtr uncounted(const PreparedKernel &kernel) {
  return {PreparedKernelPtr(), &kernel};
}

/// Finds the kernel's best image for the device and loads it, or throws a `sycl::exception` that
/// says why it cannot run there. Later calls without values take no lock.
PreparedKernelPtr prepareKernel(abi::KernelHandle &, DeviceState &,
                                const SpecializationValues * = nullptr);

} // namespace dpcxx::runtime
