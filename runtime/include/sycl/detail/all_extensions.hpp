// The extensions that programs use without including their headers.
#pragma once

#include <sycl/detail/opencl_names.hpp>
#include <sycl/ext/intel/usm_pointers.hpp>
#include <sycl/ext/oneapi/experimental/device_architecture.hpp>
#include <sycl/ext/oneapi/work_group_static.hpp>
