#pragma once

#include "runtime/src/backends/cuda/driver_api.hpp"
#include "runtime/src/backends/gpu/program.hpp"

#include <span>

namespace dpcxx::runtime::cuda {

class CudaProgram final : public GpuProgram {
public:
  CudaProgram(Context &, const DeviceProperties &, const abi::Image &,
              std::span<const std::byte> fatbinary);
};

} // namespace dpcxx::runtime::cuda
