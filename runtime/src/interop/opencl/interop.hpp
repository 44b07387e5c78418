// What the files that make SYCL objects from OpenCL's have in common.
#pragma once

#include "runtime/src/backends/opencl/device.hpp"
#include "runtime/src/platform/platform_model.hpp"

#include <vector>

namespace dpcxx::runtime::opencl {

/// The state must be of this back end.
inline OpenClDevice &nativeOf(const DeviceState &device) {
  return static_cast<OpenClDevice &>(device.native);
}

/// Throws unless the context is of this back end, and the handle is not null.
void checkHandle(const void *handle, const sycl::context &);

/// The devices of a SYCL context that work in a native one. Throws if there are none.
std::vector<DeviceState *> devicesIn(cl_context, const sycl::context &);

std::vector<cl_device_id> idsOf(const std::vector<DeviceState *> &);

/// Brings the program to the state, if it is not there yet.
std::shared_ptr<BundleState> bundleOfProgram(sycl::bundle_state, cl_program, const sycl::context &,
                                             const std::vector<DeviceState *> &);

/// Retains the kernel, which must be of one of the bundle's programs.
sycl::kernel kernelIn(const std::shared_ptr<BundleState> &, cl_kernel);

/// The bundle of a kernel's program, for the devices that it is built for.
std::shared_ptr<BundleState> bundleOfKernel(cl_kernel, const sycl::context &);

} // namespace dpcxx::runtime::opencl
