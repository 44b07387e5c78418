#include "toolchains/targets/cpu/passes/lockstep.hpp"

#include "runtime/abi/cpu_kernel.hpp"
#include "toolchains/targets/cpu/passes/primitives.hpp"
#include "toolchains/targets/cpu/passes/spin_loops.hpp"
#include "toolchains/targets/cpu/passes/strides.hpp"
#include "toolchains/targets/cpu/passes/uniformity.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace dpcxx::cpu {
namespace {

/// In instructions.
constexpr size_t LargestCopy = 1500;

struct Analyses {
  explicit Analyses(Function &kernel)
      : dominators(kernel), loops(dominators), flow(kernel), uniformity(kernel, flow),
        strides(dominators) {}
  DominatorTree dominators;
  LoopInfo loops;
  ControlFlow flow;
  Uniformity uniformity;
  Strides strides;
};

bool holdsSyncPoint(const BasicBlock *block) { return any_of(*block, isSyncPoint); }

bool canVectorize(const Instruction &instruction) {
  if (isa<CallInst>(instruction))
    return !instruction.mayReadOrWriteMemory() ||
           isa<AssumeInst, NoAliasScopeDeclInst>(instruction);
  const Value *address = getLoadStorePointerOperand(&instruction);
  return !instruction.isAtomic() && !instruction.isVolatile() &&
         !instruction.getType()->isVectorTy() &&
         !(address && isa<AllocaInst>(getUnderlyingObject(address)));
}

/// What an innermost loop would do for neighbouring work-items at once.
struct LoopProfile {
  bool isVectorizable = true, differsAlongRow = false;
  size_t instructions = 0, adjacentAccesses = 0, scatteredAccesses = 0;

  LoopProfile(const Loop &loop, Strides &strides) {
    isVectorizable = loop.isInnermost() && loop.isLoopSimplifyForm();
    for (const BasicBlock *block : loop.blocks())
      for (const Instruction &instruction : *block) {
        isVectorizable &= canVectorize(instruction);
        ++instructions;
        differsAlongRow |= strides.of(&instruction) != 0;
        if (strides.isScattered(instruction))
          ++scatteredAccesses;
        else if (const Value *address = getLoadStorePointerOperand(&instruction))
          adjacentAccesses += strides.of(address) != 0 && !loop.isLoopInvariant(address);
      }
  }

  bool gainsFromLockstep() const {
    constexpr size_t InstructionsForEachGather = 24;
    return isVectorizable && differsAlongRow &&
           scatteredAccesses * InstructionsForEachGather < instructions;
  }
};

/// Compares values that change evenly along a row, so that most work-groups lie on one side.
bool isBoundsCheck(Value *condition, Strides &strides) {
  Value *left = nullptr, *right = nullptr;
  if (match(condition, m_LogicalOp(m_Value(left), m_Value(right))))
    return isBoundsCheck(left, strides) && isBoundsCheck(right, strides);
  const auto *comparison = dyn_cast<ICmpInst>(condition);
  return strides.of(condition) == 0 ||
         (comparison && comparison->isRelational() &&
          all_of(comparison->operands(), [&](Value *side) { return strides.of(side); }));
}

/// Whether the value is computed from the work-group's position, rather than local ids alone.
bool dependsOnGroup(const Value *value, unsigned depth = 0) {
  constexpr unsigned Deepest = 8;
  const auto *instruction = dyn_cast<Instruction>(value);
  if (const std::optional<size_t> field = groupFieldLoadedBy(*value))
    return *field < offsetof(abi::CpuWorkGroup, size);
  return instruction && !isa<LoadInst>(instruction) && depth < Deepest &&
         any_of(
             instruction->operands(),
             [&](const Value *from) { return dependsOnGroup(from, depth + 1); });
}

/// Copies the blocks. The phis of the blocks that they lead to learn of the copies.
void copyBlocks(ArrayRef<BasicBlock *> blocks, ValueToValueMapTy &copies) {
  SmallVector<BasicBlock *> made;
  for (BasicBlock *block : blocks) {
    made.push_back(CloneBasicBlock(block, copies, ".together", block->getParent()));
    made.back()->moveBefore(blocks.front());
    copies[block] = made.back();
  }
  remapInstructionsInBlocks(made, copies);
  // A `restrict` pointer's promise holds within one call, so not between the copy and the original.
  SmallVector<MDNode *> scopes;
  identifyNoAliasScopesToClone(blocks, scopes);
  cloneAndAdaptNoAliasScopes(scopes, made, blocks.front()->getContext(), "together");
  for (auto [block, copy] : zip(blocks, made))
    for (BasicBlock *next : successors(block))
      if (!copies.count(next))
        for (PHINode &phi : next->phis()) {
          Value *incoming = phi.getIncomingValueForBlock(block), *copied = copies.lookup(incoming);
          phi.addIncoming(copied ? copied : incoming, copy);
        }
}

/// Goes to `together` if every work-item would take this side of the branch, else to the branch.
void takeSideTogether(BranchInst &branch, unsigned side, BasicBlock *together) {
  BasicBlock *block = branch.getParent(), *apart = block->splitBasicBlock(&branch, "apart");
  block->getTerminator()->eraseFromParent();
  IRBuilder<> builder(block);
  Value *leaves = side == 0 ? builder.CreateNot(branch.getCondition()) : branch.getCondition();
  builder.CreateCondBr(callPrimitive(builder, Primitive::AnyItem, {leaves, builder.getTrue()}),
                       apart, together);
}

BranchInst *conditionalBranchOf(BasicBlock *block) {
  auto *branch = dyn_cast_or_null<BranchInst>(block ? block->getTerminator() : nullptr);
  return branch && branch->isConditional() ? branch : nullptr;
}

/// Neighbouring work-items leave the loop at nearly the same time.
bool isCounted(const Loop &loop, Strides &strides) {
  const BranchInst *latch = conditionalBranchOf(loop.getLoopLatch());
  return latch && loop.getLoopPreheader() && loop.getExitingBlock() == latch->getParent() &&
         isBoundsCheck(latch->getCondition(), strides);
}

/// A loop such as `for (i = id; i < n; i += workItems)`. Run together, its work-items use each
/// cache line in one go, which pays even if it is not vectorised.
bool isStridedLoop(const Loop &loop, Strides &strides) {
  if (!isCounted(loop, strides) || any_of(loop.blocks(), holdsSyncPoint) ||
      strides.of(conditionalBranchOf(loop.getLoopLatch())->getCondition()) == 0)
    return false;
  const LoopProfile profile(loop, strides);
  return profile.adjacentAccesses != 0 && profile.instructions < LargestCopy;
}

bool gainsIfUniform(const Loop &loop, Strides &strides) {
  return isStridedLoop(loop, strides) ||
         (isCounted(loop, strides) && LoopProfile(loop, strides).gainsFromLockstep());
}

/// Vectorising a loop that few work-groups run would cost more build time than it saves.
void markRare(Loop &loop) { addStringMetadataToLoop(&loop, "llvm.loop.isvectorized", 1); }

/// Makes a copy of the code behind `if (id < n)` for the work-groups that lie wholly inside, where
/// its loops and barriers are uniform.
bool splitAtBoundsCheck(Function &kernel, Analyses &analyses, DenseSet<BranchInst *> &tried) {
  for (BasicBlock &block : kernel) {
    BranchInst *guard = conditionalBranchOf(&block);
    if (!guard || !analyses.flow.isFork(&block) || analyses.uniformity.isDivergent(&block) ||
        analyses.uniformity.isUniform(guard) || !tried.insert(guard).second ||
        !isBoundsCheck(guard->getCondition(), analyses.strides) ||
        !dependsOnGroup(guard->getCondition()))
      continue;
    for (unsigned side : {0, 1}) {
      BasicBlock *body = guard->getSuccessor(side);
      if (!body->getSinglePredecessor() || !body->phis().empty())
        continue;
      SmallVector<BasicBlock *> blocks;
      analyses.dominators.getDescendants(body, blocks);
      size_t size = 0;
      bool pays = false;
      for (BasicBlock *inside : blocks) {
        size += inside->size();
        pays |= holdsSyncPoint(inside) ||
                (analyses.loops.isLoopHeader(inside) &&
                 gainsIfUniform(*analyses.loops.getLoopFor(inside), analyses.strides));
      }
      if (!pays || size > LargestCopy)
        continue;
      ValueToValueMapTy copies;
      copyBlocks(blocks, copies);
      for (BasicBlock *inside : blocks)
        if (analyses.loops.isLoopHeader(inside))
          markRare(*analyses.loops.getLoopFor(inside));
      takeSideTogether(*guard, side, cast<BasicBlock>(copies[body]));
      return true;
    }
  }
  return false;
}

/// Runs a copy of the loop while all work-items stay in it, and then the loop itself for the rest.
void splitStridedLoop(Loop &loop, Analyses &analyses) {
  formLCSSARecursively(loop, analyses.dominators, &analyses.loops, nullptr);
  BasicBlock *header = loop.getHeader(), *preheader = loop.getLoopPreheader();
  ValueToValueMapTy copies;
  copyBlocks(loop.getBlocks(), copies);
  markRare(loop);
  auto *headerCopy = cast<BasicBlock>(copies[header]);
  auto *latchCopy = cast<BasicBlock>(copies[loop.getLoopLatch()]);
  preheader->getTerminator()->replaceSuccessorWith(header, headerCopy);

  BranchInst *branch = conditionalBranchOf(latchCopy);
  const unsigned side = branch->getSuccessor(0) == headerCopy ? 0 : 1;
  branch->setSuccessor(side, header);
  branch->setMetadata(LLVMContext::MD_loop, nullptr);
  for (auto [phi, copy] : zip(header->phis(), headerCopy->phis())) {
    const int entry = phi.getBasicBlockIndex(preheader);
    phi.setIncomingValue(entry, copy.getIncomingValueForBlock(latchCopy));
    phi.setIncomingBlock(entry, latchCopy);
  }
  takeSideTogether(*branch, side, headerCopy);
  SplitBlockPredecessors(header, branch->getParent(), ".rest");
}

/// Writes `p += step` as a start plus a uniform sum, so that `p` can be recomputed from the ids.
void separateUniformSteps(const Loop &loop, const Uniformity &uniformity) {
  BasicBlock *header = loop.getHeader(), *preheader = loop.getLoopPredecessor();
  BasicBlock *latch = loop.getLoopLatch();
  if (!preheader || !latch)
    return;
  for (PHINode *phi : to_vector(make_pointer_range(header->phis()))) {
    Value *update = phi->getIncomingValueForBlock(latch), *step = nullptr;
    auto *address = dyn_cast<GetElementPtrInst>(update);
    if (address && address->getPointerOperand() == phi && address->getNumIndices() == 1)
      step = address->getOperand(1);
    else if (!match(update, m_c_Add(m_Specific(phi), m_Value(step))))
      continue;
    if (uniformity.isUniform(phi) || !uniformity.isUniform(step) ||
        (address && !step->getType()->isIntegerTy(64)))
      continue;
    IRBuilder<> builder(phi);
    PHINode *sum = builder.CreatePHI(step->getType(), 2);
    sum->addIncoming(Constant::getNullValue(step->getType()), preheader);
    sum->addIncoming(IRBuilder<>(latch->getTerminator()).CreateAdd(sum, step), latch);
    builder.SetInsertPoint(header->getFirstInsertionPt());
    Value *start = phi->getIncomingValueForBlock(preheader);
    phi->replaceAllUsesWith(address ? builder.CreateGEP(address->getSourceElementType(), start, sum)
                                    : builder.CreateAdd(start, sum));
    phi->eraseFromParent();
  }
}

} // namespace

void runLoopsInLockstep(Function &kernel) {
  constexpr int MostGuards = 2, MostStridedLoops = 4;
  // The entry, the body, and the two blocks at the end.
  if (kernel.size() <= 4)
    return;
  std::optional<Analyses> analyses(kernel);
  const bool mayAddBarriers = !mayHoldLock(kernel, analyses->loops, /*countVolatile=*/true);
  DenseSet<BranchInst *> guards;
  for (int i = 0; mayAddBarriers && i < MostGuards && splitAtBoundsCheck(kernel, *analyses, guards);
       ++i)
    analyses.emplace(kernel);

  for (int i = 0; mayAddBarriers && i < MostStridedLoops; ++i) {
    const auto loops = analyses->loops.getLoopsInPreorder();
    const auto *strided = find_if(loops, [&](Loop *loop) {
      return analyses->uniformity.isDivergent(loop->getHeader()) &&
             isStridedLoop(*loop, analyses->strides) &&
             !analyses->uniformity.isDivergent(loop->getLoopPreheader());
    });
    if (strided == loops.end())
      break;
    splitStridedLoop(**strided, *analyses);
    analyses.emplace(kernel);
  }

  SmallVector<Loop *> together;
  const auto outerFirst = analyses->loops.getLoopsInPreorder();
  for (Loop *loop : reverse(outerFirst)) {
    if (analyses->uniformity.isDivergent(loop->getHeader()))
      continue;
    if (mayAddBarriers && LoopProfile(*loop, analyses->strides).gainsFromLockstep()) {
      IRBuilder<> builder(loop->getLoopLatch()->getTerminator());
      callPrimitive(builder, Primitive::OptionalBarrier);
    }
    if (any_of(loop->blocks(), holdsSyncPoint))
      together.push_back(loop);
  }
  for (Loop *loop : together)
    separateUniformSteps(*loop, analyses->uniformity);
}

} // namespace dpcxx::cpu
