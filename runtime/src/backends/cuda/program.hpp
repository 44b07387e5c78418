#pragma once

#include "runtime/src/backends/cuda/driver_api.hpp"
#include "runtime/src/backends/cuda/fatbinary.hpp"
#include "runtime/src/backends/gpu/program.hpp"

#include <set>
#include <span>

namespace dpcxx::runtime::cuda {

class CudaProgram final : public GpuProgram {
public:
  /// `constants` is the layout of the specialization constants.
  CudaProgram(Context &, const DeviceProperties &, const abi::Image &,
              std::span<const std::byte> fatbinary, std::span<const std::byte> constants);
  ~CudaProgram() override;

private:
  std::unique_ptr<GpuKernel> createKernel(const abi::Kernel &) override;
  std::string_view ptx() const { return editedPtx.empty() ? parts.ptx : editedPtx; }

  const Fatbinary parts;
  /// What the driver has compiled, if a specialization constant differs from its default.
  const std::string editedPtx;
  /// The entries that the driver may start early.
  const std::set<std::string_view> earlyStarters;
  /// The driver's compiler would not get them.
  const bool hasAssemblerOptions;
  const bool hasStoredVariants;
};

} // namespace dpcxx::runtime::cuda
