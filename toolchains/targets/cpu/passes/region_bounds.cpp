#include "toolchains/targets/cpu/passes/region_bounds.hpp"

#include "toolchains/targets/cpu/passes/primitives.hpp"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace dpcxx::cpu {

static bool isX(Value *value) {
  if (isa<TruncInst, ZExtInst, SExtInst>(value) && value->getType()->getIntegerBitWidth() >= 32)
    return isX(cast<Instruction>(value)->getOperand(0));
  return primitiveCalledBy(*value) == Primitive::X;
}

static bool leavesIdle(BasicBlock *block, const Region &region, const Uniformity &uniformity) {
  const auto isIdle = [&](Instruction &instruction) { return uniformity.isUniform(&instruction); };
  // A dead end may loop for ever, inside the region or outside.
  for (SmallPtrSet<BasicBlock *, 8> seen;
       is_contained(region.blocks, block) && seen.insert(block).second &&
       all_of(drop_end(*block), isIdle);
       block = block->getSingleSuccessor())
    if (block == region.exit)
      return true;
  return false;
}

/// Moves uniform values out of the region's first blocks, up to its first side effect. Returns the
/// region's first branch, unless a side effect comes before it.
static BranchInst *hoistToFirstBranch(const Region &region, const Uniformity &uniformity,
                                      IRBuilderBase &builder) {
  SmallPtrSet<Value *, 16> staying;
  for (BasicBlock *block = region.entry;;) {
    for (Instruction &instruction : make_early_inc_range(drop_end(*block))) {
      if ((instruction.mayHaveSideEffects() && !isa<AssumeInst>(instruction)) ||
          isa<PHINode>(instruction))
        return nullptr;
      if (uniformity.isUniform(&instruction) &&
          none_of(instruction.operands(), [&](Value *used) { return staying.contains(used); }))
        instruction.moveBefore(*builder.GetInsertBlock(), builder.GetInsertPoint());
      else
        staying.insert(&instruction);
    }
    auto *branch = block == region.exit ? nullptr : dyn_cast<BranchInst>(block->getTerminator());
    if (!branch || branch->isConditional())
      return branch;
    block = branch->getSuccessor(0);
    if (!block->getSinglePredecessor())
      return nullptr;
  }
}

Value *narrowRow(const Region &region, const Uniformity &uniformity, Value *rowSize,
                 IRBuilderBase &builder) {
  BranchInst *branch = hoistToFirstBranch(region, uniformity, builder);
  auto *comparison = branch ? dyn_cast<ICmpInst>(branch->getCondition()) : nullptr;
  if (!comparison)
    return rowSize;
  const bool worksIfTrue = leavesIdle(branch->getSuccessor(1), region, uniformity);
  if (!worksIfTrue && !leavesIdle(branch->getSuccessor(0), region, uniformity))
    return rowSize;
  CmpInst::Predicate works =
      worksIfTrue ? comparison->getPredicate() : comparison->getInversePredicate();
  Value *x = comparison->getOperand(0), *bound = comparison->getOperand(1);
  if (!isX(x)) {
    std::swap(x, bound);
    works = CmpInst::getSwappedPredicate(works);
  }
  const auto *computed = dyn_cast<Instruction>(bound);
  if (!isX(x) || !uniformity.isUniform(bound) || bound->getType()->getIntegerBitWidth() > 64 ||
      (computed && is_contained(region.blocks, computed->getParent())))
    return rowSize;

  Value *one = builder.getInt64(1);
  if (works == CmpInst::ICMP_EQ && match(bound, m_Zero()))
    return one;
  if (!ICmpInst::isLT(works))
    return rowSize;
  // The loop runs at least once, so the region keeps a test for whether any work-item has work.
  const bool isSigned = CmpInst::isSigned(works);
  Value *hasWork = builder.CreateICmp(works, Constant::getNullValue(bound->getType()), bound);
  branch->setCondition(worksIfTrue ? hasWork : builder.CreateNot(hasWork));
  Value *count = builder.CreateIntCast(bound, builder.getInt64Ty(), isSigned);
  return builder.CreateSelect(hasWork,
                              builder.CreateBinaryIntrinsic(Intrinsic::umin, count, rowSize), one);
}

} // namespace dpcxx::cpu
