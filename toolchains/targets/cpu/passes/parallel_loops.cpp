#include "toolchains/targets/cpu/passes/parallel_loops.hpp"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/BasicAliasAnalysis.h>
#include <llvm/Analysis/LoopIterator.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ScopedNoAliasAA.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TypeBasedAliasAnalysis.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace dpcxx::cpu {

/// The members of an interleave group are a constant distance apart, so their addresses have the
/// same base. Returns that base, or null if the access is in no group: those need a constant stride
/// of several elements, if only under assumptions that are checked at run time.
static const SCEV *interleaveBaseOf(Instruction &access, const Loop &loop,
                                    PredicatedScalarEvolution &predicated) {
  ScalarEvolution &evolution = *predicated.getSE();
  Value *pointer = getLoadStorePointerOperand(&access);
  const SCEV *address = evolution.getSCEV(pointer);
  const auto isLoadedInLoop = [&](const SCEV *part) {
    const auto *unknown = dyn_cast<SCEVUnknown>(part);
    return unknown && isa<LoadInst>(unknown->getValue()) && !evolution.isLoopInvariant(part, &loop);
  };
  if (evolution.isLoopInvariant(address, &loop) || SCEVExprContains(address, isLoadedInLoop))
    return nullptr;
  const SCEVAddRecExpr *recurrence = predicated.getAsAddRec(pointer);
  const auto *step = recurrence && recurrence->getLoop() == &loop
                         ? dyn_cast<SCEVConstant>(recurrence->getStepRecurrence(evolution))
                         : nullptr;
  const uint64_t size = access.getDataLayout().getTypeAllocSize(getLoadStoreType(&access));
  return step && step->getAPInt().abs() == size ? nullptr : evolution.getPointerBase(address);
}

static bool mayReorderAliases(Loop &loop, LoopInfo &loops, ScalarEvolution &evolution,
                              BatchAAResults &aliases) {
  struct Access {
    Instruction *instruction;
    const SCEV *base;
  };
  std::vector<Access> accesses;
  // Where the loads of a base may go, and its stores.
  DenseMap<const SCEV *, size_t> firstLoad, lastStore;
  PredicatedScalarEvolution predicated(evolution, loop);
  LoopBlocksRPO blocks(&loop);
  blocks.perform(&loops);
  for (BasicBlock *block : blocks)
    for (Instruction &instruction : *block) {
      if (!isa<LoadInst, StoreInst>(instruction))
        continue;
      const SCEV *base = interleaveBaseOf(instruction, loop, predicated);
      if (isa<LoadInst>(instruction))
        firstLoad.try_emplace(base, accesses.size());
      else
        lastStore[base] = accesses.size();
      accesses.push_back({&instruction, base});
    }

  // Loads only rise and stores only sink, so a pair that changes its order begins with a store.
  for (const auto &[position, store] : enumerate(accesses)) {
    if (!isa<StoreInst>(store.instruction))
      continue;
    const size_t latest = store.base ? lastStore.at(store.base) : position;
    for (size_t next = position + 1; next < accesses.size(); ++next) {
      const auto [other, base] = accesses[next];
      const size_t earliest = base && isa<LoadInst>(other) ? firstLoad.at(base) : next;
      if (earliest < latest &&
          !aliases.isNoAlias(MemoryLocation::get(store.instruction), MemoryLocation::get(other)))
        return true;
    }
  }
  return false;
}

void checkParallelLoops(Function &function) {
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  const TargetLibraryInfoImpl implementation(function.getParent()->getTargetTriple());
  TargetLibraryInfo library(implementation);
  AssumptionCache assumptions(function);
  ScalarEvolution evolution(function, library, assumptions, dominators, loops);
  BasicAAResult basic(function.getDataLayout(), function, library, assumptions, &dominators);
  TypeBasedAAResult byType(/*UsingTypeSanitizer=*/false);
  ScopedNoAliasAAResult byScope;
  AAResults results(library);
  results.addAAResult(basic);
  results.addAAResult(byType);
  results.addAAResult(byScope);
  BatchAAResults aliases(results);
  for (Loop *loop : loops.getLoopsInPreorder())
    if (loop->isInnermost() && loop->isAnnotatedParallel() &&
        mayReorderAliases(*loop, loops, evolution, aliases))
      loop->setLoopID(makePostTransformationMetadata(
          loop->getHeader()->getContext(), loop->getLoopID(),
          {"llvm.loop.parallel_accesses", "llvm.loop.vectorize.enable"}, {}));
}

} // namespace dpcxx::cpu
