#include "toolchains/targets/nvptx/ptx_step.hpp"

#include "toolchains/steps/module_files.hpp"
#include "toolchains/targets/nvptx/architecture.hpp"
#include "toolchains/targets/nvptx/lowering.hpp"

namespace dpcxx::nvptx {

static llvm::Error runPtx(const PtxStep<Path> &options, Step &step) {
  const step::Relaxations &relaxations = options.generation.relaxations;
  const LoweringOptions lowering = {
      .settings = {.architecture = options.architecture,
                   .capability = computeCapabilityOf(options.architecture).value_or(0),
                   .fastMath = relaxations.fastMath,
                   .approximateDivide = relaxations.approximateDivide,
                   .approximateSqrt = relaxations.approximateSqrt},
      .library = options.generation.library,
      .libdevice = options.libdevice,
      .inlineThreshold = relaxations.inlineThreshold,
      .relocatable = options.generation.relocatable};
  return generateCode(step, options.image, options.generation, options.output,
                      [&](llvm::Module &module) { return compileToPtx(module, lowering); });
}

static const StepRegistration registration(runPtx);

} // namespace dpcxx::nvptx
