#pragma once

#include "runtime/src/backends/gpu/program.hpp"

#include <span>

namespace dpcxx::runtime::hip {

std::unique_ptr<Program> loadProgram(gpu::Context &, const DeviceProperties &, const abi::Image &,
                                     std::span<const std::byte> codeObject);

} // namespace dpcxx::runtime::hip
