#pragma once

#include "runtime/src/opencl/device.hpp"

namespace dpcxx::runtime::opencl {

/// A stream is an in-order command queue.
std::unique_ptr<Stream> openStream(OpenClDevice &, bool timed);

} // namespace dpcxx::runtime::opencl
