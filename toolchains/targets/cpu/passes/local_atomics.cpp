#include "toolchains/targets/cpu/passes/local_atomics.hpp"

#include "runtime/abi/cpu_kernel.hpp"
#include "toolchains/targets/cpu/passes/primitives.hpp"
#include "toolchains/targets/cpu/passes/spin_loops.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

using namespace llvm;

namespace dpcxx::cpu {

static bool isLocal(const Value *address) {
  const std::optional<size_t> field = groupFieldLoadedBy(*getUnderlyingObjectAggressive(address));
  return field == offsetof(abi::CpuWorkGroup, localMemory) ||
         field == offsetof(abi::CpuWorkGroup, staticLocalMemory);
}

void unlockLocalAtomics(Function &kernel) {
  for (Instruction &instruction : make_early_inc_range(instructions(kernel))) {
    auto *update = dyn_cast<AtomicRMWInst>(&instruction);
    // A lock must still be known for one when the regions are planned.
    if (!update || !isLocal(update->getPointerOperand()) || mayTakeLock(*update))
      continue;
    IRBuilder<> builder(update);
    const auto keepOrder = [&] {
      if (isStrongerThanMonotonic(update->getOrdering()))
        builder.CreateFence(update->getOrdering(), SyncScope::SingleThread);
    };
    Value *address = update->getPointerOperand();
    keepOrder();
    Value *old = builder.CreateLoad(update->getType(), address, /*isVolatile=*/true);
    builder.CreateStore(
        buildAtomicRMWValue(update->getOperation(), builder, old, update->getValOperand()), address,
        /*isVolatile=*/true);
    keepOrder();
    update->replaceAllUsesWith(old);
    update->eraseFromParent();
  }
}

} // namespace dpcxx::cpu
