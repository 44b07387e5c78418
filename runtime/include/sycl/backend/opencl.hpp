// SYCL with the OpenCL interface, for programs that use native handles.
#pragma once

#include <sycl/sycl.hpp>

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#endif
#include <CL/cl.h>

#include <string>

namespace sycl::opencl {

inline bool has_extension(const platform &object, const std::string &extension) {
  detail::require_backend(backend::opencl, object.get_backend());
  return object.has_extension(extension);
}

inline bool has_extension(const device &object, const std::string &extension) {
  detail::require_backend(backend::opencl, object.get_backend());
  return object.has_extension(extension);
}

inline cl_int get_error_code(exception error) { return native_code_of(error); }

/// A template, so that a program needs a loader only if it calls this.
template <typename Handle> cl_uint get_reference_count(Handle handle) {
  cl_uint count = 0;
  const auto ask = [&](auto get, cl_uint name) {
    if (get(handle, name, sizeof count, &count, nullptr) != CL_SUCCESS)
      detail::throw_exception(errc::invalid, "the OpenCL handle is not valid");
    return count;
  };
  if constexpr (std::is_same_v<Handle, cl_command_queue>)
    return ask(clGetCommandQueueInfo, CL_QUEUE_REFERENCE_COUNT);
  else if constexpr (std::is_same_v<Handle, cl_context>)
    return ask(clGetContextInfo, CL_CONTEXT_REFERENCE_COUNT);
  else if constexpr (std::is_same_v<Handle, cl_device_id>)
    return ask(clGetDeviceInfo, CL_DEVICE_REFERENCE_COUNT);
  else if constexpr (std::is_same_v<Handle, cl_event>)
    return ask(clGetEventInfo, CL_EVENT_REFERENCE_COUNT);
  else if constexpr (std::is_same_v<Handle, cl_kernel>)
    return ask(clGetKernelInfo, CL_KERNEL_REFERENCE_COUNT);
  else if constexpr (std::is_same_v<Handle, cl_mem>)
    return ask(clGetMemObjectInfo, CL_MEM_REFERENCE_COUNT);
  else if constexpr (std::is_same_v<Handle, cl_program>)
    return ask(clGetProgramInfo, CL_PROGRAM_REFERENCE_COUNT);
  else
    return ask(clGetSamplerInfo, CL_SAMPLER_REFERENCE_COUNT);
}

template <bundle_state State>
kernel_bundle<State> create_bundle(const context &owner, const detail::list<device> &devices,
                                   const detail::list<cl_program> &programs) {
  return {detail::from_state, detail::bundle_of_native(State, owner, devices, programs)};
}

inline kernel_bundle<bundle_state::executable>
create_bundle(const context &owner, const detail::list<device> &devices,
              const detail::list<cl_kernel> &kernels) {
  return {detail::from_state, detail::bundle_of_native(owner, devices, kernels)};
}

} // namespace sycl::opencl
