#pragma once

#include "toolchains/targets/amdgpu/lowering.hpp"

namespace dpcxx::amdgpu {

/// The first with the hidden arguments that the libraries read.
inline constexpr uint32_t CodeObjectVersion = 500;

/// Links our device library and ROCm's, and specialises them for the processor and the options.
llvm::Error linkLibraries(llvm::Module &, const LoweringOptions &);

} // namespace dpcxx::amdgpu
