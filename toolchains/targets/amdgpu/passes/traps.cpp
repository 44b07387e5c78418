#include "toolchains/targets/amdgpu/passes/traps.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>

namespace dpcxx::amdgpu {

void padTraps(llvm::Module &module) {
  llvm::Function *trap = module.getFunction("llvm.trap");
  if (!trap)
    return;
  llvm::InlineAsm *nothing =
      llvm::InlineAsm::get(trap->getFunctionType(), "", "", /*hasSideEffects=*/true);
  for (llvm::User *call : trap->users())
    llvm::IRBuilder<>(llvm::cast<llvm::Instruction>(call)->getNextNode()).CreateCall(nothing);
}

} // namespace dpcxx::amdgpu
