#include "toolchains/targets/nvptx/machine.hpp"

#include "toolchains/device/gpu/entry_points.hpp"
#include "toolchains/device/passes/image_tools.hpp"
#include "toolchains/steps/llvm_setup.hpp"
#include "wrapper/kernel_record.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>

namespace dpcxx::nvptx {

/// Inline assembly and NVVM built-ins, whose needs we cannot tell.
static bool hasHandWrittenPtx(llvm::Module &module) {
  for (llvm::Function &function : module) {
    if (function.getName().starts_with("__dpcxx_matrix_"))
      return true;
    if (function.getName().starts_with("llvm.nvvm.") && !function.getName().contains(".ldg."))
      return true;
    for (llvm::Instruction &instruction : llvm::instructions(function))
      if (auto *call = llvm::dyn_cast<llvm::CallInst>(&instruction); call && call->isInlineAsm())
        return true;
  }
  return false;
}

/// The feature that raises the PTX version above the architecture's own first one, if any.
static llvm::Expected<std::string> versionFeature(llvm::Module &module, const Settings &settings) {
  constexpr uint64_t ClassicLimit = 4096, LargeLimit = 32764;
  const uint64_t limit = settings.capability >= 70 ? LargeLimit : ClassicLimit;
  bool largeParameters = false;
  for (const llvm::Function *kernel : kernelsOf(module)) {
    const KernelRecord record = *getKernelRecord(*kernel);
    if (gpu::parameterBytes(record) > limit)
      return llvm::createStringError(
          llvm::Twine(record.file) + ":" + llvm::Twine(record.line) + ": the kernel '" +
          record.displayName + "' needs " + llvm::Twine(gpu::parameterBytes(record)) +
          " bytes of arguments, and " + settings.architecture + " allows " + llvm::Twine(limit));
    largeParameters |= gpu::parameterBytes(record) > ClassicLimit;
  }
  const bool newerThanCuda12 = settings.capability > 90 || settings.capability == 88;
  if (newerThanCuda12)
    return "";
  if (largeParameters)
    return "+ptx81";
  // The newest version that every supported toolkit assembles.
  if (hasHandWrittenPtx(module))
    return "+ptx80";
  // The first version with labels in debug sections, which a variable in registers needs.
  if (settings.capability < 80 && !module.debug_compile_units().empty() &&
      optimizationLevelOf(module) == llvm::OptimizationLevel::O0)
    return "+ptx70";
  // The first version with synchronising shuffles.
  return settings.capability < 70 ? "+ptx60" : "";
}

llvm::Expected<std::unique_ptr<llvm::TargetMachine>> createMachine(llvm::Module &module,
                                                                   const Settings &settings) {
  LLVMInitializeNVPTXTargetInfo();
  LLVMInitializeNVPTXTarget();
  LLVMInitializeNVPTXTargetMC();
  LLVMInitializeNVPTXAsmPrinter();
  const llvm::Triple triple("nvptx64-nvidia-cuda");
  auto target = findLlvmTarget(triple);
  if (!target)
    return target.takeError();
  const std::unique_ptr<llvm::MCSubtargetInfo> processors(
      target->createMCSubtargetInfo(triple, "", ""));
  if (!processors->isCPUStringValid(settings.architecture) || settings.capability < 50)
    return llvm::createStringError("unknown NVIDIA architecture '" + settings.architecture + "'");
  auto feature = versionFeature(module, settings);
  if (!feature)
    return feature.takeError();

  // Division within 2 units in the last place, over the whole range. Fast math goes further.
  if (settings.approximateDivide && !settings.fastMath)
    setLlvmOption("nvptx-prec-divf32", "1");
  if (settings.approximateSqrt)
    setLlvmOption("nvptx-prec-sqrtf32", "0");
  // Close to what nvcc does. LLVM's own limits suit processors with small instruction caches.
  setLlvmOption("inline-threshold", "500");
  setLlvmOption("unroll-threshold", "800");
  setLlvmOption("unroll-partial-threshold", "300");
  setLlvmOption("unroll-max-count", "32");
  // A thread has no vector unit, and a warp runs each remainder loop that one of its threads needs.
  setLlvmOption("force-vector-width", "1");
  setLlvmOption("force-vector-interleave", "1");
  // Sinking moves arithmetic to its use but leaves the loads that feed it, which then hold many
  // more registers. ptxas sinks instructions itself, and knows their pressure.
  setLlvmOption("instcombine-code-sinking", "false");
  setLlvmOption("disable-machine-sink", "true");
  const bool optimize = optimizationLevelOf(module) != llvm::OptimizationLevel::O0;
  return std::unique_ptr<llvm::TargetMachine>(target->createTargetMachine(
      triple, settings.architecture, *feature, llvm::TargetOptions(), std::nullopt, std::nullopt,
      optimize ? llvm::CodeGenOptLevel::Aggressive : llvm::CodeGenOptLevel::None));
}

} // namespace dpcxx::nvptx
