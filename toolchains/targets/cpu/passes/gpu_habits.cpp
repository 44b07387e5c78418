#include "toolchains/targets/cpu/passes/gpu_habits.hpp"

#include "toolchains/targets/cpu/passes/primitives.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace dpcxx::cpu {

bool mayHoldLock(Function &kernel, const LoopInfo &loops, bool countVolatile) {
  return any_of(instructions(kernel), [&](Instruction &instruction) {
    if (const auto *call = dyn_cast<CallInst>(&instruction))
      return call->getCalledFunction() && !call->getCalledFunction()->isDeclaration();
    return (instruction.isAtomic() || (countVolatile && instruction.isVolatile())) &&
           !instruction.use_empty() && loops.getLoopFor(instruction.getParent());
  });
}

void synchronizeVolatileStores(Function &kernel) {
  std::vector<Instruction *> stores;
  for (Instruction &instruction : instructions(kernel))
    if (const auto *store = dyn_cast<StoreInst>(&instruction);
        store && store->isVolatile() &&
        !isa<AllocaInst>(getUnderlyingObject(store->getPointerOperand())))
      stores.push_back(&instruction);
  if (stores.empty() || meetingsOf(kernel).empty() ||
      mayHoldLock(kernel, LoopInfo(DominatorTree(kernel)), /*countVolatile=*/false))
    return;
  for (Instruction *store : stores)
    for (Instruction *position : {store->getNextNode(), store}) {
      IRBuilder<> builder(position);
      callPrimitive(builder, Primitive::SubGroupBarrier);
    }
}

/// Reads shared memory afresh without changing it.
static bool polls(const Instruction &instruction) {
  if (const auto *update = dyn_cast<AtomicRMWInst>(&instruction))
    return !update->use_empty() && match(update->getValOperand(), m_Zero()) &&
           is_contained({AtomicRMWInst::Add, AtomicRMWInst::Or}, update->getOperation());
  const auto *load = dyn_cast<LoadInst>(&instruction);
  return load && !load->isSimple() &&
         !isa<AllocaInst>(getUnderlyingObject(load->getPointerOperand()));
}

/// The loop ends when a counter reaches its bound, if not before.
static bool endsByItself(const Loop &loop) {
  const ICmpInst *test = loop.getLatchCmpInst();
  return test && any_of(loop.getHeader()->phis(), [&](const PHINode &counter) {
           Value *next = counter.getIncomingValueForBlock(loop.getLoopLatch()), *step = nullptr;
           return match(next, m_BinOp(m_Specific(&counter), m_Value(step))) &&
                  loop.isLoopInvariant(step) && all_of(test->operands(), [&](const Value *side) {
                    return side == next || side == &counter || loop.isLoopInvariant(side);
                  });
         });
}

static bool maySpin(const Loop &loop) {
  bool hasPoll = false;
  for (const BasicBlock *block : loop.blocks())
    for (const Instruction &instruction : *block) {
      // A retry loop makes progress alone, and a barrier lets the others run anyway.
      if (isa<AtomicCmpXchgInst>(instruction) ||
          primitiveCalledBy(instruction) == Primitive::WorkGroupBarrier)
        return false;
      hasPoll |= polls(instruction);
    }
  return hasPoll && !endsByItself(loop);
}

void yieldInSpinLoops(Function &kernel) {
  if (none_of(instructions(kernel), polls))
    return;
  const LoopInfo loops((DominatorTree(kernel)));
  for (const Loop *loop : loops.getLoopsInPreorder())
    if (BasicBlock *latch = loop->getLoopLatch(); latch && maySpin(*loop)) {
      IRBuilder<> builder(latch->getTerminator());
      callPrimitive(builder, Primitive::Yield);
    }
}

} // namespace dpcxx::cpu
