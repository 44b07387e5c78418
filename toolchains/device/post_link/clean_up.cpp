#include "toolchains/device/link/library_functions.hpp"
#include "toolchains/device/post_link/passes.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/Local.h>

namespace dpcxx {

/// The calls of a function that the program does not define.
static std::vector<llvm::CallInst *> libraryCallsTo(llvm::Function *function) {
  std::vector<llvm::CallInst *> calls;
  if (!function || !function->isDeclaration())
    return calls;
  for (llvm::User *user : llvm::to_vector(function->users())) {
    auto *call = llvm::dyn_cast<llvm::CallBase>(user);
    if (!call || call->getCalledOperand() != function)
      continue;
    auto *invoke = llvm::dyn_cast<llvm::InvokeInst>(call);
    calls.push_back(invoke ? llvm::changeToCall(invoke) : llvm::cast<llvm::CallInst>(call));
  }
  return calls;
}

void trapOnFailures(llvm::Module &module) {
  for (llvm::Function &function : module)
    if (isFailureFunction(function.getName()) && function.getReturnType()->isVoidTy())
      for (llvm::CallInst *call : libraryCallsTo(&function)) {
        llvm::IRBuilder<>(call).CreateIntrinsic(llvm::Intrinsic::trap, {});
        call->eraseFromParent();
      }
}

void useMemoryIntrinsics(llvm::Module &module) {
  for (const llvm::StringRef name : {"memcpy", "memmove", "memset"})
    for (llvm::CallInst *call : libraryCallsTo(module.getFunction(name))) {
      if (call->arg_size() != 3 || call->getType() != call->getArgOperand(0)->getType())
        continue;
      llvm::IRBuilder<> builder(call);
      llvm::Value *to = call->getArgOperand(0), *from = call->getArgOperand(1);
      llvm::Value *size = call->getArgOperand(2);
      if (name == "memset")
        builder.CreateMemSet(to, builder.CreateTrunc(from, builder.getInt8Ty()), size, {});
      else if (name == "memcpy")
        builder.CreateMemCpy(to, {}, from, {}, size);
      else
        builder.CreateMemMove(to, {}, from, {}, size);
      call->replaceAllUsesWith(to);
      call->eraseFromParent();
    }
}

} // namespace dpcxx
