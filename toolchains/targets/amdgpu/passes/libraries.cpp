#include "toolchains/targets/amdgpu/passes/libraries.hpp"

#include "toolchains/device/gpu/libraries.hpp"

namespace dpcxx::amdgpu {

/// The libraries read their settings from constants, which ROCm defines in a small file for each
/// value. Answering here also removes the branches not taken from unoptimised code.
static void answerSettings(llvm::Module &module, const LoweringOptions &options) {
  const step::Relaxations &relaxations = options.generation.relaxations;
  const TargetId &target = options.target;
  const auto [major, minor, stepping] = llvm::AMDGPU::getIsaVersion(target.processor);
  const std::pair<const char *, unsigned> settings[] = {
      {"__oclc_ABI_version", CodeObjectVersion},
      {"__oclc_ISA_version", major * 1000 + minor * 100 + stepping},
      {"__oclc_wavefrontsize64", target.wavefrontSize() == 64},
      {"__oclc_wavefrontsize_log2", llvm::Log2_32(target.wavefrontSize())},
      {"__oclc_correctly_rounded_sqrt32", !relaxations.fastMath && !relaxations.approximateSqrt},
      {"__oclc_daz_opt", relaxations.fastMath},
      {"__oclc_unsafe_math_opt", relaxations.fastMath},
      {"__oclc_finite_only_opt", false},
      {"__dpcxx_amdgpu_architecture", unsigned(abi::amdArchitectureOf(target.processor))}};
  for (const auto &[name, value] : settings)
    gpu::answerSetting(module, name, [&](const llvm::Instruction &) { return value; });
}

llvm::Error linkLibraries(llvm::Module &module, const LoweringOptions &options) {
  if (llvm::Error error = gpu::linkOwnLibrary(module, options.generation.library))
    return error;
  if (llvm::Error error = gpu::linkVendorLibrary(module, options.ockl, "__ockl_"))
    return error;
  if (llvm::Error error = gpu::linkVendorLibrary(module, options.ocml, "__ocml_"))
    return error;
  answerSettings(module, options);
  return llvm::Error::success();
}

} // namespace dpcxx::amdgpu
