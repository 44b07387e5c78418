#pragma once

#include "runtime/src/backends/opencl/device.hpp"

namespace dpcxx::runtime::opencl {

/// A stream is an in-order command queue.
std::unique_ptr<Stream> openStream(OpenClDevice &, StreamOptions);
/// Over a queue of the user's, which it retains. Barriers keep an out-of-order one in order.
std::unique_ptr<Stream> adoptStream(OpenClDevice &, cl_command_queue);

cl_command_queue queueOf(Stream &);
cl_command_queue_properties propertiesOf(cl_command_queue);
/// Runs a kernel whose arguments are set. A null `local` lets the driver choose.
void enqueueKernel(Stream &, cl_kernel, int dimensions, const size_t *offset, const size_t *global,
                   const size_t *local);

} // namespace dpcxx::runtime::opencl
