// Operands that SPIR-V has no form for, and the order in which it wants them defined.
#include "toolchains/targets/spirv/passes/instructions.hpp"
#include "toolchains/targets/spirv/passes/legalize.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace dpcxx::spirv {

/// Makes the instruction give some value wherever it gave poison for operands that are not.
static void defineEverywhere(Instruction &instruction) {
  instruction.dropPoisonGeneratingAnnotations();
  IRBuilder<> builder(&instruction);
  Type *type = instruction.getType();
  if (instruction.isShift() && canCreatePoison(cast<Operator>(&instruction)))
    instruction.setOperand(1,
                           builder.CreateURem(instruction.getOperand(1),
                                              ConstantInt::get(type, type->getScalarSizeInBits())));
  // A pass that runs later removes the dead conversion.
  if (isa<FPToSIInst, FPToUIInst>(instruction))
    instruction.replaceAllUsesWith(builder.CreateIntrinsic(
        type, isa<FPToSIInst>(instruction) ? Intrinsic::fptosi_sat : Intrinsic::fptoui_sat,
        instruction.getOperand(0)));
}

// The optimiser freezes a value that it computes earlier than the program did, where it may be
// poison. A driver's optimiser would take a branch on the bare value as a promise that nothing in
// its computation overflows. Poison that a defined program never has in memory or passes to a
// function can only come from that computation.
void removeFreezes(Function &function) {
  const std::vector<FreezeInst *> freezes = collect<FreezeInst>(function);
  SmallSetVector<Instruction *, 16> sources(from_range, freezes);
  for (size_t next = 0; next < sources.size(); ++next)
    for (Value *operand : sources[next]->operands())
      if (auto *source = dyn_cast<Instruction>(operand);
          source && !isa<LoadInst>(source) && !programUndefinedIfPoison(source))
        sources.insert(source);
  for (Instruction *source : sources)
    defineEverywhere(*source);
  for (FreezeInst *freeze : freezes)
    replace(*freeze, freeze->getOperand(0));
}

static void expandConstantExpressions(Function &function) {
  SmallSetVector<llvm::Constant *, 8> expressions;
  for (Instruction &instruction : instructions(function))
    for (Value *operand : instruction.operands())
      if (auto *expression = dyn_cast<ConstantExpr>(operand))
        expressions.insert(expression);
  // One that another contains is expanded along with it.
  if (!expressions.empty() &&
      convertUsersOfConstantsToInstructions(expressions.getArrayRef(), &function, false, true))
    expandConstantExpressions(function);
}

void simplifyConstants(Function &function) {
  expandConstantExpressions(function);
  for (Instruction &instruction : instructions(function)) {
    assert(!isa<FreezeInst>(instruction));
    for (Use &operand : instruction.operands())
      if (isa<UndefValue>(operand))
        operand = llvm::Constant::getNullValue(operand->getType());
  }
}

void fixAtomicOperands(Function &function) {
  for (CallInst *call : collect<CallInst>(function)) {
    const StringRef name =
        call->getCalledFunction() ? instructionName(*call->getCalledFunction()) : "";
    if (!name.starts_with("Atomic") && name != "MemoryBarrier")
      continue;
    const unsigned scope = name == "MemoryBarrier" ? 0 : 1;
    const unsigned last = scope + (name == "AtomicCompareExchange" ? 2 : 1);
    for (unsigned i = scope; i <= last; ++i)
      if (Use &operand = call->getArgOperandUse(i); !isa<ConstantInt>(operand))
        operand =
            ConstantInt::get(operand->getType(), i == scope ? WidestScope : StrongestSemantics);
  }
}

void sortBlocks(Function &function) {
  removeUnreachableBlocks(function);
  BasicBlock *previous = nullptr;
  for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&function)) {
    if (previous)
      block->moveAfter(previous);
    previous = block;
  }
}

} // namespace dpcxx::spirv
