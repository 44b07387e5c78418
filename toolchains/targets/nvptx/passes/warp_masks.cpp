// A mask only says which lanes must arrive: a shuffle's source is in its other operands. So a wider
// mask changes no value, and is safe if every lane of the warp that has not exited arrives too.
//
// A block is *divergent* if it lies between a branch on a divergent value and that branch's nearest
// post-dominator. All lanes run through the other blocks in the same order. A branch straight to
// the kernel's end only takes lanes away, and does not count. A value is divergent unless a block
// of the latter kind computes it from values that are not. That includes a load: two lanes could
// find different values at one address only through a data race.
//
// The parts of a warp now wait for each other. A kernel in which one part might wait for another to
// go ahead, through an atomic, a volatile access or code that is not seen here, is left alone.
//
// LLVM's own analysis does not serve, as it takes every call for divergent, even for the block's
// id.
#include "toolchains/targets/nvptx/passes/warp_masks.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace dpcxx::nvptx {

static bool calls(const llvm::Instruction &instruction,
                  std::initializer_list<llvm::StringRef> prefixes) {
  const auto *call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  return call && llvm::any_of(prefixes, [&](llvm::StringRef prefix) {
           return call->getCalledFunction()->getName().starts_with(prefix);
         });
}

static bool hasNarrowMask(const llvm::Instruction &instruction) {
  return calls(instruction, {"llvm.nvvm.shfl.sync.", "llvm.nvvm.bar.warp.sync"}) &&
         !llvm::isa<llvm::Constant>(instruction.getOperand(0));
}

static bool mayWaitForOthers(const llvm::Instruction &instruction) {
  if (instruction.isVolatile() || instruction.isAtomic())
    return !llvm::isa<llvm::FenceInst>(instruction);
  const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  if (!call || call->doesNotAccessMemory())
    return false;
  if (!llvm::isa<llvm::IntrinsicInst>(call))
    return true;
  return !call->getType()->isVoidTy() &&
         !calls(*call, {"llvm.nvvm.shfl.", "llvm.nvvm.vote.", "llvm.nvvm.redux."});
}

/// Whether lanes that give it the same operands get the same result.
static bool keepsUniformity(const llvm::Instruction &instruction) {
  if (const auto *call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction))
    return llvm::isTriviallyVectorizable(call->getIntrinsicID()) ||
           calls(*call, {"llvm.nvvm.read.ptx.sreg.ctaid.", "llvm.nvvm.read.ptx.sreg.nctaid.",
                         "llvm.nvvm.read.ptx.sreg.ntid."});
  return llvm::isa<llvm::UnaryOperator, llvm::BinaryOperator, llvm::CastInst, llvm::CmpInst,
                   llvm::SelectInst, llvm::GetElementPtrInst, llvm::PHINode, llvm::FreezeInst,
                   llvm::ExtractValueInst, llvm::ExtractElementInst, llvm::LoadInst,
                   llvm::BranchInst, llvm::SwitchInst>(instruction);
}

/// Each lane has its own copy of a parameter that the kernel may write.
static bool differsAmongLanes(const llvm::Value *operand) {
  if (const auto *parameter = llvm::dyn_cast<llvm::Argument>(operand))
    return parameter->hasByValAttr() && !parameter->onlyReadsMemory();
  const auto *constant = llvm::dyn_cast<llvm::Constant>(operand);
  return constant &&
         (llvm::isa<llvm::UndefValue>(constant) || constant->containsUndefOrPoisonElement());
}

static bool onlyLetsLanesExit(const llvm::Instruction &branch) {
  return branch.getNumSuccessors() == 2 &&
         llvm::any_of(llvm::successors(&branch), [](const llvm::BasicBlock *next) {
           return llvm::isa<llvm::ReturnInst>(next->front());
         });
}

static llvm::DenseSet<const llvm::BasicBlock *> divergentBlocksOf(llvm::Function &kernel) {
  const llvm::PostDominatorTree tree(kernel);
  llvm::DenseSet<const llvm::BasicBlock *> blocks;
  llvm::SetVector<const llvm::Value *> values;
  for (const llvm::Instruction &instruction : llvm::instructions(kernel))
    if (!keepsUniformity(instruction) ||
        llvm::any_of(instruction.operand_values(), differsAmongLanes))
      values.insert(&instruction);

  for (size_t next = 0; next < values.size(); ++next) {
    const auto &value = llvm::cast<llvm::Instruction>(*values[next]);
    values.insert_range(value.users());
    // The region of a branch in a divergent block is part of the region around it.
    if (!value.isTerminator() || value.getNumSuccessors() < 2 || onlyLetsLanesExit(value) ||
        blocks.contains(value.getParent()))
      continue;
    // Null if the paths end apart.
    const llvm::BasicBlock *join = tree.getNode(value.getParent())->getIDom()->getBlock();
    if (join)
      values.insert_range(llvm::make_pointer_range(join->phis()));
    llvm::SetVector<const llvm::BasicBlock *> region(llvm::from_range, llvm::successors(&value));
    for (size_t place = 0; place < region.size(); ++place) {
      const llvm::BasicBlock *block = region[place];
      if (block == join)
        continue;
      region.insert_range(llvm::successors(block));
      if (blocks.insert(block).second)
        values.insert_range(llvm::make_pointer_range(*block));
    }
  }
  return blocks;
}

void widenWarpMasks(llvm::Function &kernel) {
  if (llvm::none_of(llvm::instructions(kernel), hasNarrowMask) ||
      llvm::any_of(llvm::instructions(kernel), mayWaitForOthers))
    return;
  const auto divergent = divergentBlocksOf(kernel);
  for (llvm::Instruction &instruction : llvm::instructions(kernel))
    if (hasNarrowMask(instruction) && !divergent.contains(instruction.getParent()))
      instruction.setOperand(0,
                             llvm::Constant::getAllOnesValue(instruction.getOperand(0)->getType()));
}

} // namespace dpcxx::nvptx
