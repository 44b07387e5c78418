// From a kernel in host code to what a stream needs to launch it.
#pragma once

#include "runtime/src/programs/device_variables.hpp"

namespace dpcxx::runtime {

struct PreparedKernel {
  Kernel &kernel;
  const abi::Kernel &description;
  /// The last two members of `abi::LaunchInfo`.
  const void *specializationConstants;
  void *const *deviceGlobals;
  void *nativeProgram;
};

/// Finds the kernel's best image for the device and loads it, or throws a `sycl::exception` that
/// says why it cannot run there. Later calls without values take no lock. The result lives until
/// the kernel's library is closed.
const PreparedKernel &prepareKernel(abi::KernelHandle &, DeviceState &,
                                    const SpecializationValues * = nullptr);

} // namespace dpcxx::runtime
