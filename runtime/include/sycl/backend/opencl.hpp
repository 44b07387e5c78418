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

} // namespace sycl::opencl
