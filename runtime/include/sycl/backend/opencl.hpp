// SYCL with the OpenCL interface, for programs that use native handles.
#pragma once

#include <sycl/sycl.hpp>

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#endif
#include <CL/cl.h>

#include <string>

namespace sycl::opencl {

bool has_extension(const platform &, const std::string &extension);
bool has_extension(const device &, const std::string &extension);

} // namespace sycl::opencl
