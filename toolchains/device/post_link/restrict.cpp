// LLVM takes `noalias` to mean that no other thread writes the object during the call either. But
// each work-item has its own copy of a `restrict` pointer, and programs pass values through it.
#include "toolchains/device/passes/image_tools.hpp"
#include "toolchains/device/post_link/passes.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

namespace dpcxx {

/// Errs towards true: the order of an atomic built-in is no constant before inlining.
static bool maySynchronize(const llvm::Instruction &instruction) {
  const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  if (!call)
    return instruction.isAtomic();
  if (call->doesNotAccessMemory())
    return false;
  const llvm::Function *callee = call->getCalledFunction();
  return !callee || callee->getName().starts_with("__dpcxx_") ||
         (callee->isIntrinsic() && callee->isConvergent());
}

void dropRestrictWhereShared(llvm::Module &module) {
  llvm::SetVector<llvm::Function *> synchronizing;
  for (llvm::Function &function : module)
    if (llvm::any_of(llvm::instructions(function), maySynchronize))
      synchronizing.insert(&function);
  addCallers(synchronizing);
  for (llvm::Function *function : synchronizing)
    for (llvm::Argument &parameter : function->args())
      if (!parameter.hasStructRetAttr())
        parameter.removeAttr(llvm::Attribute::NoAlias);
}

} // namespace dpcxx
