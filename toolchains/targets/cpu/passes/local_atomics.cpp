#include "toolchains/targets/cpu/passes/local_atomics.hpp"

#include "runtime/abi/cpu_kernel.hpp"
#include "toolchains/targets/cpu/passes/primitives.hpp"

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
    if (!update || !isLocal(update->getPointerOperand()))
      continue;
    IRBuilder<> builder(update);
    Value *address = update->getPointerOperand();
    Value *old = builder.CreateLoad(update->getType(), address, /*isVolatile=*/true);
    builder.CreateStore(
        buildAtomicRMWValue(update->getOperation(), builder, old, update->getValOperand()), address,
        /*isVolatile=*/true);
    update->replaceAllUsesWith(old);
    update->eraseFromParent();
  }
}

} // namespace dpcxx::cpu
