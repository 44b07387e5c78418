#include "toolchains/targets/spirv/passes/preparation.hpp"

#include "runtime/abi/spirv_entry.hpp"
#include "toolchains/device/passes/image_tools.hpp"
#include "toolchains/targets/spirv/passes/instructions.hpp"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/ConstantRange.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

namespace dpcxx::spirv {

void prepareModule(Module &module, const TargetMachine &machine) {
  module.setTargetTriple(machine.getTargetTriple());
  module.setDataLayout(machine.createDataLayout());
  removeFromUsedLists(module, [](llvm::Constant *) { return true; });
  resolveAliases(module);
  for (Function &function : module) {
    // Of the debug information, only lines reach the SPIR-V.
    if (function.getSubprogram())
      for (Instruction &instruction : instructions(function))
        instruction.dropDbgRecords();
    const bool isUnoptimized = function.hasOptNone() || function.getFnAttributeAsParsedInteger(
                                                            OptimizationLevelAttribute, 1) == 0;
    if (isUnoptimized && !function.getName().starts_with("__itt_")) {
      function.removeFnAttr(Attribute::OptimizeNone);
      function.removeFnAttr(Attribute::NoInline);
    }
  }
}

void describeBuiltins(Module &module) {
  for (Function &function : module) {
    if (function.getName().starts_with("__dpcxx_") && !function.isDeclaration() &&
        !function.hasKernelCallingConv())
      function.addFnAttr(Attribute::AlwaysInline);
    if (!instructionName(function).empty() && function.doesNotAccessMemory())
      function.addFnAttr(Attribute::Speculatable);
    // Without this, `int` indices become shifts that hide their stride from a driver's vectoriser.
    if (is_contained({"BuiltInLocalInvocationId", "BuiltInWorkgroupSize"},
                     instructionName(function)))
      function.addRangeRetAttr(
          ConstantRange(APInt(64, 0), APInt(64, abi::LargestSpirVWorkGroup + 1)));
  }
}

void markSoleCallsForInlining(Module &module) {
  for (Function &function : module)
    if (function.hasLocalLinkage() && function.hasOneUse() &&
        !function.hasFnAttribute(Attribute::NoInline))
      function.addFnAttr(Attribute::AlwaysInline);
}

Error checkNothingIsUndefined(Module &module) {
  for (const GlobalObject &object : module.global_objects()) {
    const auto *function = dyn_cast<Function>(&object);
    if (object.isDeclaration() &&
        !(function && (function->isIntrinsic() || !instructionName(*function).empty())))
      return createStringError("device code uses '" + demangle(object.getName()) +
                               "', which spir64 does not have");
  }
  return Error::success();
}

} // namespace dpcxx::spirv
