#include "toolchains/targets/cpu/passes/volatile_stores.hpp"

#include "toolchains/targets/cpu/passes/primitives.hpp"
#include "toolchains/targets/cpu/passes/spin_loops.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace dpcxx::cpu {

void synchronizeVolatileStores(Function &kernel) {
  std::vector<Instruction *> stores;
  for (Instruction &instruction : instructions(kernel))
    if (const auto *store = dyn_cast<StoreInst>(&instruction);
        store && store->isVolatile() &&
        !isa<AllocaInst>(getUnderlyingObject(store->getPointerOperand())))
      stores.push_back(&instruction);
  if (stores.empty() || syncPointsOf(kernel).empty() ||
      mayHoldLock(kernel, LoopInfo(DominatorTree(kernel)), /*countVolatile=*/false))
    return;
  for (Instruction *store : stores)
    for (Instruction *position : {store->getNextNode(), store}) {
      IRBuilder<> builder(position);
      callPrimitive(builder, Primitive::SubGroupBarrier);
    }
}

} // namespace dpcxx::cpu
