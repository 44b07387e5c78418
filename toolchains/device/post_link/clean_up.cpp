#include "toolchains/device/library_functions.hpp"
#include "toolchains/device/post_link/passes.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/Local.h>

namespace dpcxx {

void resolveAliases(llvm::Module &module) {
  for (llvm::GlobalAlias &alias : llvm::make_early_inc_range(module.aliases())) {
    alias.replaceAllUsesWith(alias.getAliasee());
    alias.eraseFromParent();
  }
}

void trapOnFailures(llvm::Module &module) {
  for (llvm::Function &function : module) {
    if (!function.isDeclaration() || !isFailureFunction(function.getName()))
      continue;
    for (llvm::User *user : llvm::make_early_inc_range(function.users())) {
      auto *call = llvm::dyn_cast<llvm::CallBase>(user);
      if (!call || call->getCalledOperand() != &function || !call->getType()->isVoidTy())
        continue;
      if (auto *invoke = llvm::dyn_cast<llvm::InvokeInst>(call))
        call = llvm::changeToCall(invoke);
      llvm::IRBuilder<>(call).CreateIntrinsic(llvm::Intrinsic::trap, {});
      call->eraseFromParent();
    }
  }
}

} // namespace dpcxx
