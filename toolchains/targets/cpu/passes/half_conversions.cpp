#include "toolchains/targets/cpu/passes/half_conversions.hpp"

#include <llvm/CodeGen/TargetSubtargetInfo.h>
#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace dpcxx::cpu {

void useHalfConversions(Module &module, const TargetMachine &machine) {
  if (!machine.getTargetTriple().isX86())
    return;
  for (const StringRef name : {"__dpcxx_encode_half", "__dpcxx_decode_half"}) {
    Function *builtin = module.getFunction(name);
    if (!builtin)
      continue;
    for (User *user : make_early_inc_range(builtin->users())) {
      auto *call = dyn_cast<CallInst>(user);
      if (!call || !machine.getSubtargetImpl(*call->getFunction())->checkFeatures("+f16c"))
        continue;
      IRBuilder<> builder(call);
      Value *from = call->getArgOperand(0);
      Type *half = builder.getHalfTy(), *to = call->getType();
      call->replaceAllUsesWith(to->isFloatTy()
                                   ? builder.CreateFPExt(builder.CreateBitCast(from, half), to)
                                   : builder.CreateBitCast(builder.CreateFPTrunc(from, half), to));
      call->eraseFromParent();
    }
  }
}

} // namespace dpcxx::cpu
