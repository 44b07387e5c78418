#include "toolchains/targets/amdgpu/passes/attributes.hpp"

#include <llvm/IR/AttributeMask.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>

namespace dpcxx::amdgpu {

void retargetFunctions(llvm::Module &module, const step::Relaxations &relaxations) {
  for (llvm::Function &function : module) {
    if (function.isIntrinsic())
      continue;
    llvm::AttributeMask stale;
    for (const char *name : {"target-cpu", "target-features", "tune-cpu", "no-builtins",
                             "denormal-fp-math", "denormal-fp-math-f32"})
      stale.addAttribute(name);
    // What the attributor inferred of a library, for no processor and with its calls unresolved.
    if (!function.hasKernelCallingConv())
      for (const llvm::Attribute &attribute : function.getAttributes().getFnAttrs())
        if (attribute.isStringAttribute() && (attribute.getKindAsString().starts_with("amdgpu-") ||
                                              attribute.hasAttribute("uniform-work-group-size")))
          stale.addAttribute(attribute);
    function.removeFnAttrs(stale);
    // SYCL forbids recursion. A kernel that might have some would get a stack of a guessed size.
    function.setDoesNotRecurse();
    if (relaxations.fastMath)
      function.addFnAttr("denormal-fp-math-f32", "preserve-sign,preserve-sign");
  }
}

/// In units in the last place; 0 for none.
static float errorAllowedFor(const llvm::Instruction &instruction,
                             const step::Relaxations &relaxations) {
  if (!instruction.getType()->getScalarType()->isFloatTy())
    return 0;
  if (instruction.getOpcode() == llvm::Instruction::FDiv)
    return relaxations.approximateDivide ? 2.5F : 0;
  const auto *call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  return call && call->getIntrinsicID() == llvm::Intrinsic::sqrt && relaxations.approximateSqrt ? 3
                                                                                                : 0;
}

void relaxPrecision(llvm::Module &module, const step::Relaxations &relaxations) {
  llvm::MDBuilder builder(module.getContext());
  for (llvm::Function &function : module)
    for (llvm::Instruction &instruction : llvm::instructions(function))
      if (const float error = errorAllowedFor(instruction, relaxations); error != 0)
        instruction.setMetadata(llvm::LLVMContext::MD_fpmath, builder.createFPMath(error));
}

void allowUnsafeFloatAtomics(llvm::Module &module) {
  for (llvm::Function &function : module)
    for (llvm::Instruction &instruction : llvm::instructions(function))
      if (const auto *update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction);
          update && update->isFloatingPointOperation())
        for (const char *promise : {"amdgpu.no.fine.grained.memory", "amdgpu.ignore.denormal.mode"})
          instruction.setMetadata(promise, llvm::MDNode::get(module.getContext(), {}));
}

} // namespace dpcxx::amdgpu
