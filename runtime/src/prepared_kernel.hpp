// From a kernel in host code to what a stream needs to launch it.
#pragma once

#include "runtime/src/platform_model.hpp"

#include <cstddef>
#include <map>
#include <vector>

namespace dpcxx::runtime {

/// The specialization constants that a command group or a bundle has set, each by the address of
/// its `specialization_id`.
class SpecializationValues {
public:
  void set(const void *id, const void *value, size_t size);
  /// The bytes of the value that was set, or else of the default.
  const void *get(const void *id) const;
  bool empty() const { return values.empty(); }
  void merge(const SpecializationValues &);

private:
  std::map<const void *, std::vector<std::byte>> values;
};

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

/// The values that `handler::use_kernel_bundle` gives to a launch.
const SpecializationValues &specializationValuesOf(const BundleState &);
/// Throws `errc::kernel_not_supported` unless the bundle holds the kernel for the device.
void requireKernelIn(const BundleState &, const abi::KernelHandle &, const DeviceState &);

/// The device's memory for the `device_global` at `variable`, which starts as a copy of it.
void *deviceGlobalAddress(const void *variable, size_t size, DeviceState &);

} // namespace dpcxx::runtime
