// The types of <CL/cl.h> that programs use without including it. They agree with that header.
#pragma once

#include <sycl/backend.hpp>

#include <cstdint>

using cl_char = std::int8_t;
using cl_uchar = std::uint8_t;
using cl_short = std::int16_t;
using cl_ushort = std::uint16_t;
using cl_int = std::int32_t;
using cl_uint = std::uint32_t;
using cl_long = std::int64_t;
using cl_ulong = std::uint64_t;
using cl_float = float;
using cl_double = double;

using cl_command_queue = _cl_command_queue *;
using cl_context = _cl_context *;
using cl_device_id = _cl_device_id *;
using cl_event = _cl_event *;
using cl_kernel = _cl_kernel *;
using cl_mem = _cl_mem *;
using cl_platform_id = _cl_platform_id *;
using cl_program = _cl_program *;
using cl_sampler = _cl_sampler *;
