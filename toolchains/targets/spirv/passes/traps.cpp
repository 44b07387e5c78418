#include "toolchains/targets/spirv/passes/traps.hpp"

#include "runtime/abi/spirv_entry.hpp"
#include "toolchains/device/passes/image_tools.hpp"
#include "toolchains/targets/spirv/passes/entry_points.hpp"
#include "toolchains/targets/spirv/passes/instructions.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace dpcxx::spirv {

static bool isTrap(const Function &function) {
  return is_contained({Intrinsic::trap, Intrinsic::debugtrap, Intrinsic::ubsantrap},
                      function.getIntrinsicID());
}

static Instruction *findTrap(BasicBlock *block) {
  for (Instruction &instruction : *block)
    if (auto *call = dyn_cast<CallInst>(&instruction);
        call && call->getCalledFunction() && isTrap(*call->getCalledFunction()))
      return call;
  return nullptr;
}

static bool callsCollective(const CallInst *call) {
  return call->getCalledFunction() && isCollective(*call->getCalledFunction());
}

/// Goes on at `next`, or leaves the kernel if that is null.
static void replaceTrap(BasicBlock &block, BasicBlock *next) {
  Instruction *trap = findTrap(&block);
  if (!trap)
    return;
  changeToUnreachable(trap);
  block.getTerminator()->eraseFromParent();
  IRBuilder<> builder(&block);
  Value *slot = addBytes(builder, block.getParent()->getArg(LaunchParameter),
                         offsetof(abi::SpirVLaunch, trapped));
  builder.CreateStore(builder.getInt32(1), builder.CreateLoad(builder.getPtrTy(Global), slot));
  if (next)
    builder.CreateBr(next);
  else
    builder.CreateRetVoid();
}

static void dropFormerPredecessors(BasicBlock *block) {
  for (PHINode &phi : block->phis())
    phi.removeIncomingValueIf(
        [&](unsigned i) { return !is_contained(predecessors(block), phi.getIncomingBlock(i)); },
        false);
}

/// Gives a check its own copy of the code for a failure, which then goes on as if it had passed.
static void resumeAfterFailure(BasicBlock *check, BasicBlock *failure, BasicBlock *success) {
  BasicBlock *resume = SplitBlockPredecessors(success, check, "");
  ValueToValueMapTy copyOf;
  SmallVector<BasicBlock *> copies;
  for (BasicBlock *block : depth_first(failure)) {
    copies.push_back(CloneBasicBlock(block, copyOf, "", check->getParent()));
    copyOf[block] = copies.back();
  }
  remapInstructionsInBlocks(copies, copyOf);
  check->getTerminator()->replaceSuccessorWith(failure, copies.front());
  dropFormerPredecessors(failure);
  for_each(copies, dropFormerPredecessors);
  for (BasicBlock *copy : copies)
    replaceTrap(*copy, resume);
}

/// A work-item that left before a barrier could hang its group. A check is a block that can reach a
/// return, with a successor that cannot and leads to a trap.
static void resumeAfterFailures(Function &entry) {
  df_iterator_default_set<BasicBlock *> returning;
  SmallVector<BasicBlock *> checks;
  for (ReturnInst *exit : collect<ReturnInst>(entry))
    for (BasicBlock *block : inverse_depth_first_ext(exit->getParent(), returning))
      checks.push_back(block);
  for (BasicBlock *check : checks)
    for (unsigned i = 0; i < succ_size(check); ++i) {
      BasicBlock *failure = check->getTerminator()->getSuccessor(i);
      const auto succeeds = [&](BasicBlock *block) { return returning.contains(block); };
      if (succeeds(failure) || none_of(depth_first(failure), findTrap))
        continue;
      const unsigned passed =
          std::distance(succ_begin(check), find_if(successors(check), succeeds));
      resumeAfterFailure(check, failure, check->getTerminator()->getSuccessor(passed));
      for (const unsigned changed : {passed, i})
        returning.insert(check->getTerminator()->getSuccessor(changed));
    }
  removeUnreachableBlocks(entry);
}

Error lowerTraps(Module &module) {
  if (Error error = inlineIntoKernels(module, isTrap))
    return error;
  for (Function *entry : kernelsOf(module)) {
    if (none_of(make_pointer_range(*entry), findTrap))
      continue;
    if (any_of(collect<CallInst>(*entry), callsCollective))
      resumeAfterFailures(*entry);
    for (BasicBlock &block : *entry)
      replaceTrap(block, nullptr);
  }
  return Error::success();
}

} // namespace dpcxx::spirv
