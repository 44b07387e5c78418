#include "toolchains/targets/cpu/passes/preparation.hpp"

#include "toolchains/device/passes/function_passes.hpp"
#include "toolchains/targets/cpu/passes/primitives.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace dpcxx::cpu {

void allowFastMathInLibrary(Module &module) {
  for (Function &function : module)
    if (function.getName().starts_with("__dpcxx_"))
      for (Instruction &instruction : instructions(function))
        if (isa<FPMathOperator>(instruction))
          instruction.setFast(true);
}

void dropDeviceAssumptions(Module &module) {
  for (Function &function : module) {
    if (function.isDeclaration() && function.hasDefaultVisibility())
      function.setDSOLocal(false);
    if (primitiveOf(function) < Primitive::WorkGroupBarrier)
      function.setNotConvergent();
    for (Instruction &instruction : instructions(function))
      if (auto *call = dyn_cast<CallBase>(&instruction))
        call->setNotConvergent();
  }
}

void keepCallsSingle(Module &module) {
  for (const StringRef name : {"__dpcxx_local_allocate", "__dpcxx_work_group_barrier"})
    if (Function *builtin = module.getFunction(name))
      builtin->setCannotDuplicate();
}

static bool isIrreducible(Function &function) {
  ReversePostOrderTraversal order(&function);
  return containsIrreducibleCFG<BasicBlock *>(order, LoopInfo(DominatorTree(function)));
}

Error fixIrreducibleLoops(Module &module) {
  std::vector<Function *> functions;
  for (Function &function : module)
    if (!function.isDeclaration() && isIrreducible(function))
      functions.push_back(&function);
  return runFunctionPasses(functions, nullptr, "lower-switch,fix-irreducible");
}

} // namespace dpcxx::cpu
