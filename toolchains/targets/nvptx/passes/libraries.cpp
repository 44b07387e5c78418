#include "toolchains/targets/nvptx/passes/libraries.hpp"

#include "toolchains/device/passes/image_tools.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Local.h>

namespace dpcxx::nvptx {

static bool hasInstruction(const llvm::Instruction &instruction) {
  namespace id = llvm::Intrinsic;
  constexpr id::ID Native[] = {id::ceil,      id::copysign,   id::fabs,   id::floor,
                               id::fma,       id::maximumnum, id::maxnum, id::minimumnum,
                               id::minnum,    id::nearbyint,  id::rint,   id::round,
                               id::roundeven, id::sqrt,       id::trunc};
  const auto *intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  return intrinsic && llvm::is_contained(Native, intrinsic->getIntrinsicID());
}

static unsigned settingNamed(llvm::StringRef name, const Settings &settings) {
  return llvm::StringSwitch<unsigned>(name)
      .Case("__CUDA_ARCH", settings.capability * 10)
      .Cases({"__CUDA_FTZ", "__DPCXX_FAST_MATH"}, settings.fastMath)
      .Case("__CUDA_PREC_SQRT", !settings.fastMath && !settings.approximateSqrt)
      .Default(0);
}

/// The libraries ask for settings by name. The branches not taken go even from
/// unoptimised code, because the architecture may lack their instructions.
static void answerReflection(llvm::Module &module, const Settings &settings) {
  llvm::SetVector<llvm::Function *> askers;
  for (const char *name : {"__nvvm_reflect", "__dpcxx_nvptx_setting"}) {
    llvm::Function *reflect = module.getFunction(name);
    while (reflect && !reflect->use_empty()) {
      auto *call = llvm::cast<llvm::CallInst>(reflect->user_back());
      llvm::StringRef setting;
      llvm::getConstantStringInfo(call->getArgOperand(0), setting);
      askers.insert(call->getFunction());
      const llvm::WeakVH remaining = call;
      llvm::replaceAndRecursivelySimplify(
          call, llvm::ConstantInt::get(call->getType(), settingNamed(setting, settings)));
      if (remaining)
        call->eraseFromParent();
    }
  }
  for (llvm::Function *function : askers)
    llvm::removeUnreachableBlocks(*function);
}

llvm::Error linkLibraries(llvm::Module &module, llvm::StringRef library, llvm::StringRef libdevice,
                          const Settings &settings) {
  // The library's complex functions use math intrinsics themselves.
  for (int round = 0; round < 2; ++round) {
    lowerMathToLibraryCalls(module, hasInstruction);
    if (llvm::Error error = linkLibrary(module, library))
      return error;
  }
  const bool needsLibdevice = llvm::any_of(module, [](const llvm::Function &function) {
    return function.isDeclaration() && function.getName().starts_with("__nv_");
  });
  if (needsLibdevice)
    if (llvm::Error error = linkLibrary(module, libdevice))
      return error;
  answerReflection(module, settings);
  return llvm::Error::success();
}

llvm::Error checkNothingIsUndefined(const llvm::Module &module) {
  for (const llvm::Function &function : module)
    if (function.isDeclaration() && !function.isIntrinsic() && !function.use_empty() &&
        function.getName() != "vprintf" && function.getName() != "__assertfail")
      return llvm::createStringError("device code calls '" + llvm::demangle(function.getName()) +
                                     "', which NVIDIA GPUs do not have");
  return llvm::Error::success();
}

} // namespace dpcxx::nvptx
