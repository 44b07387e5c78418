#include "toolchains/targets/cpu/passes/local_atomics.hpp"

#include "toolchains/targets/cpu/passes/primitives.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

using namespace llvm;

namespace dpcxx::cpu {

void findLocalAtomics(Function &kernel) {
  for (Instruction &update : instructions(kernel))
    if (isa<AtomicRMWInst, AtomicCmpXchgInst>(update) && isInLocalMemory(update.getOperand(0)))
      setAtomicSyncScopeID(&update, SyncScope::SingleThread);
}

void unlockLocalAtomics(Function &kernel) {
  for (Instruction &instruction : make_early_inc_range(instructions(kernel))) {
    auto *update = dyn_cast<AtomicRMWInst>(&instruction);
    auto *exchange = dyn_cast<AtomicCmpXchgInst>(&instruction);
    if ((!update && !exchange) || getAtomicSyncScopeID(&instruction) != SyncScope::SingleThread)
      continue;
    const AtomicOrdering order = update ? update->getOrdering() : exchange->getMergedOrdering();
    if (isStrongerThanMonotonic(order))
      for (Instruction *position : {&instruction, instruction.getNextNode()})
        IRBuilder<>(position).CreateFence(order, SyncScope::SingleThread);
    if (update)
      lowerAtomicRMWInst(update);
    else
      lowerAtomicCmpXchgInst(exchange);
  }
}

} // namespace dpcxx::cpu
