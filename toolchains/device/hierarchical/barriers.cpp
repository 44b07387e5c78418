#include "toolchains/device/hierarchical/scopes.hpp"
#include "toolchains/device/passes/image_tools.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace dpcxx::hierarchical {

static bool mayAccessSharedMemory(const Instruction &instruction) {
  if (const auto *intrinsic = dyn_cast<IntrinsicInst>(&instruction);
      intrinsic && intrinsic->isAssumeLikeIntrinsic())
    return false;
  if (const Value *address = getLoadStorePointerOperand(&instruction))
    return !readsArguments(instruction) && !isa<AllocaInst>(getUnderlyingObject(address));
  return instruction.mayReadOrWriteMemory() && !isCallTo(instruction, Barrier) &&
         !isCallTo(instruction, "__dpcxx_local_allocate");
}

/// Whether an access may come between the barrier and the one before it, or the kernel's start.
static bool followsAccess(const Instruction &barrier) {
  BlockSet seen;
  SmallVector<const Instruction *> starts = {&barrier};
  while (!starts.empty()) {
    const Instruction *start = starts.pop_back_val(), *at = start->getPrevNode();
    for (; at && !isCallTo(*at, Barrier); at = at->getPrevNode())
      if (mayAccessSharedMemory(*at))
        return true;
    if (!at)
      for (const BasicBlock *block : predecessors(start->getParent()))
        if (seen.insert(block).second)
          starts.push_back(block->getTerminator());
  }
  return false;
}

/// Whether an access may come between the barrier and the kernel's end.
static bool precedesAccess(const Instruction &barrier) {
  BlockSet seen;
  SmallVector<const Instruction *> starts = {&barrier};
  while (!starts.empty()) {
    const Instruction *start = starts.pop_back_val();
    if (std::any_of(start->getIterator(), start->getParent()->end(), mayAccessSharedMemory))
      return true;
    for (const BasicBlock *block : successors(start->getParent()))
      if (seen.insert(block).second)
        starts.push_back(&block->front());
  }
  return false;
}

void placeBarriers(Function &kernel) {
  for (const StringRef name : {BeginWorkItems, EndWorkItems})
    for (CallInst *marker : callsIn(kernel, name)) {
      IRBuilder<> builder(marker);
      createBarrier(builder);
      marker->eraseFromParent();
    }
  for (CallInst *barrier : callsIn(kernel, Barrier))
    if (!followsAccess(*barrier) || !precedesAccess(*barrier))
      barrier->eraseFromParent();
}

} // namespace dpcxx::hierarchical
