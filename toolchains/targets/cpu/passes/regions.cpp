#include "toolchains/targets/cpu/passes/regions.hpp"

#include "toolchains/targets/cpu/passes/primitives.hpp"
#include "toolchains/targets/cpu/passes/spin_loops.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/IteratedDominanceFrontier.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>

#include <optional>

using namespace llvm;

namespace dpcxx::cpu {
namespace {

void unifyReturns(Function &kernel) {
  BasicBlock *last = BasicBlock::Create(kernel.getContext(), "last", &kernel);
  BasicBlock *end = BasicBlock::Create(kernel.getContext(), "end", &kernel);
  IRBuilder<>(last).CreateBr(end);
  for (BasicBlock &block : kernel)
    if (auto *exit = dyn_cast_or_null<ReturnInst>(block.getTerminator()))
      ReplaceInstWithInst(exit, BranchInst::Create(last));
  IRBuilder<>(end).CreateRetVoid();
}

BasicBlock *returnBlockOf(Function &kernel) {
  return &*find_if(kernel, [](BasicBlock &block) { return isa<ReturnInst>(block.back()); });
}

void hoistInvariants(Function &kernel) {
  BasicBlock &entry = kernel.getEntryBlock();
  const Uniformity known;
  ReversePostOrderTraversal order(&kernel);
  for (BasicBlock *block : drop_begin(order))
    for (Instruction &instruction : make_early_inc_range(*block)) {
      const auto *load = dyn_cast<LoadInst>(&instruction);
      const bool isPure = load ? isa<Argument>(getUnderlyingObject(load->getPointerOperand()))
                               : !instruction.mayReadOrWriteMemory() && !isIdentity(instruction);
      if (isPure && isSafeToSpeculativelyExecute(&instruction) &&
          all_of(instruction.operands(), [&](Value *value) { return known.isUniform(value); })) {
        instruction.dropUBImplyingAttrsAndMetadata();
        instruction.moveBefore(entry.getTerminator()->getIterator());
        instruction.updateLocationAfterHoist();
      }
    }
}

void addOptionalBarrier(BasicBlock::iterator position) {
  const Instruction *previous = position->getPrevNode();
  if (isSyncPoint(*position) || (previous && isSyncPoint(*previous)))
    return;
  IRBuilder<> builder(position->getParent(), position);
  callPrimitive(builder, Primitive::OptionalBarrier);
}

/// Puts barriers around the divergent code that holds sync points, so that only it is scheduled.
void encloseDivergentSyncPoints(Function &kernel) {
  const ControlFlow flow(kernel);
  const Uniformity uniformity(kernel, flow);
  const DominatorTree dominators(kernel);
  for (CallInst *syncPoint : syncPointsOf(kernel)) {
    BasicBlock *before = syncPoint->getParent(), *after = before;
    if (!uniformity.isDivergent(before) || flow.isDeadEnd(before))
      continue;
    while (uniformity.isDivergent(before))
      before = dominators[before]->getIDom()->getBlock();
    while (uniformity.isDivergent(after))
      after = flow.joinOf(after);
    addOptionalBarrier(before->getTerminator()->getIterator());
    addOptionalBarrier(after->getFirstInsertionPt());
  }
}

/// Gives the sync point a block of its own, between two that have no other edge on its side.
void isolate(CallInst &syncPoint) {
  syncPoint.getParent()->splitBasicBlock(syncPoint.getIterator());
  syncPoint.getParent()->splitBasicBlock(std::next(syncPoint.getIterator()));
}

Region regionFrom(BasicBlock *entry, function_ref<bool(BasicBlock *)> isOutside) {
  SetVector<BasicBlock *> blocks;
  blocks.insert(entry);
  for (size_t i = 0; i < blocks.size(); ++i)
    for (BasicBlock *next : successors(blocks[i]))
      if (!isOutside(next))
        blocks.insert(next);
  Region region{.entry = entry, .blocks = {blocks.begin(), blocks.end()}};
  for (BasicBlock *block : blocks) {
    if (!isSyncPoint(block->front()))
      continue;
    auto *syncPoint = cast<CallInst>(&block->front());
    if (primitiveCalledBy(*syncPoint) == Primitive::AnyItem)
      syncPoint->replaceAllUsesWith(syncPoint->getArgOperand(1));
    if (primitiveCalledBy(*syncPoint) >= Primitive::OptionalBarrier)
      syncPoint->eraseFromParent();
    else
      region.syncPoints.push_back(syncPoint);
  }
  return region;
}

RegionPlan planOneRegion(Function &kernel) {
  RegionPlan plan;
  BasicBlock *end = returnBlockOf(kernel);
  plan.nodes.insert(&kernel.getEntryBlock());
  plan.nodes.insert(end);
  Region region = regionFrom(kernel.getEntryBlock().getSingleSuccessor(),
                             [&](BasicBlock *block) { return block == end; });
  region.exit = end->getSinglePredecessor();
  plan.regions.push_back(std::move(region));
  return plan;
}

/// Makes a node of each sync point that the work-items reach together, and of the forks around it.
void addSyncPointsAndForks(Function &kernel, RegionPlan &plan) {
  const ControlFlow flow(kernel);
  const Uniformity uniformity(kernel, flow);
  for (CallInst *syncPoint : syncPointsOf(kernel))
    if (!uniformity.isDivergent(syncPoint->getParent()))
      plan.nodes.insert(syncPoint->getParent());
  std::vector<BasicBlock *> forks;
  for (BasicBlock &block : kernel)
    if (flow.isFork(&block) && uniformity.isUniform(block.getTerminator()) &&
        any_of(flow.influenceOf(&block), [&](BasicBlock *b) { return plan.nodes.contains(b); }))
      forks.push_back(&block);
  for (BasicBlock *block : forks) {
    BasicBlock *fork = block->splitBasicBlock(block->getTerminator()->getIterator(), "fork");
    plan.nodes.insert(fork);
    for (BasicBlock *next : SetVector<BasicBlock *>(succ_begin(fork), succ_end(fork)))
      SplitBlockPredecessors(next, fork, ".from.fork");
  }
}

/// Makes a node of each place where paths from different nodes meet.
void addJoins(Function &kernel, RegionPlan &plan) {
  SmallPtrSet<BasicBlock *, 16> entries;
  for (BasicBlock *node : plan.nodes)
    entries.insert_range(successors(node));
  DominatorTree dominators(kernel);
  ForwardIDFCalculator frontier(dominators);
  frontier.setDefiningBlocks(entries);
  SmallVector<BasicBlock *> joins;
  frontier.calculate(joins);
  const ControlFlow flow(kernel);
  for (BasicBlock *join : joins)
    if (!flow.isDeadEnd(join)) {
      join->splitBasicBlock(join->getFirstNonPHIIt());
      plan.nodes.insert(join);
    }
}

/// Gives each region one exit. Fails if a region leads to several nodes, which takes a jump into
/// the middle of a branch.
bool addRegions(Function &kernel, RegionPlan &plan) {
  const ControlFlow flow(kernel);
  const auto isOutside = [&](BasicBlock *block) {
    return plan.nodes.contains(block) || flow.isDeadEnd(block);
  };
  for (BasicBlock *node : plan.nodes)
    for (BasicBlock *entry : SetVector<BasicBlock *>(succ_begin(node), succ_end(node))) {
      if (flow.isDeadEnd(entry))
        continue;
      Region region = regionFrom(entry, isOutside);
      SetVector<BasicBlock *> leaving, targets;
      for (BasicBlock *block : region.blocks)
        for (BasicBlock *next : successors(block))
          if (plan.nodes.contains(next)) {
            leaving.insert(block);
            targets.insert(next);
          }
      if (targets.size() != 1)
        return false;
      region.exit = leaving.front();
      if (leaving.size() > 1 || !region.exit->getSingleSuccessor()) {
        region.exit = SplitBlockPredecessors(targets.front(), leaving.getArrayRef(), ".exit");
        region.blocks.push_back(region.exit);
      }
      plan.regions.push_back(std::move(region));
    }
  return true;
}

/// A scheduled region ends after whichever work-item comes last, so it can hand no single value on.
bool forgetScheduledValues(RegionPlan &plan) {
  for (const Region &region : plan.regions) {
    if (!region.isScheduled())
      continue;
    const DenseSet<BasicBlock *> inside(region.blocks.begin(), region.blocks.end());
    for (BasicBlock *block : region.blocks)
      for (Instruction &instruction : *block) {
        for (User *user : instruction.users())
          if (plan.uniformity.isUniform(user) &&
              !inside.contains(cast<Instruction>(user)->getParent()))
            return false;
        plan.uniformity.forget(&instruction);
      }
  }
  return true;
}

/// A work-item waits for the others where its region ends, which it must not do with a lock that
/// they spin on. It holds none at a work-group barrier of the program's own.
bool maySuspendLockHolder(Function &kernel, const RegionPlan &plan) {
  const std::vector<BasicBlock *> locks = lockLoopsOf(kernel);
  return any_of(plan.regions, [&](const Region &region) {
    const Instruction &end = region.exit->getSingleSuccessor()->front();
    return !isa<ReturnInst>(end) && primitiveCalledBy(end) != Primitive::WorkGroupBarrier &&
           any_of(locks, [&](BasicBlock *lock) { return is_contained(region.blocks, lock); });
  });
}

std::optional<RegionPlan> planManyRegions(Function &kernel) {
  const ControlFlow flow(kernel);
  if (any_of(syncPointsOf(kernel),
             [&](CallInst *call) { return flow.isDeadEnd(call->getParent()); }))
    return std::nullopt;
  RegionPlan plan;
  plan.nodes.insert(&kernel.getEntryBlock());
  addSyncPointsAndForks(kernel, plan);
  plan.nodes.insert(returnBlockOf(kernel));
  addJoins(kernel, plan);
  if (!addRegions(kernel, plan) || maySuspendLockHolder(kernel, plan))
    return std::nullopt;
  plan.uniformity = Uniformity(kernel, ControlFlow(kernel));
  if (!forgetScheduledValues(plan))
    return std::nullopt;
  return plan;
}

/// Numbers the blocks so that each comes after those that lead to it, and a loop's exits after
/// the whole loop.
DenseMap<const BasicBlock *, size_t> programOrder(Function &kernel, const LoopInfo &loops) {
  DenseMap<const BasicBlock *, size_t> rank;
  size_t next = kernel.size();
  SmallVector<std::pair<BasicBlock *, bool>> pending = {{&kernel.getEntryBlock(), false}};
  while (!pending.empty()) {
    const auto [block, isFinished] = pending.pop_back_val();
    if (isFinished)
      rank[block] = next--;
    if (!rank.try_emplace(block).second)
      continue;
    pending.push_back({block, true});
    SmallVector<BasicBlock *> later(successors(block));
    if (loops.isLoopHeader(block))
      loops.getLoopFor(block)->getExitBlocks(later);
    for (BasicBlock *successor : later)
      pending.push_back({successor, false});
  }
  return rank;
}

/// The scheduler runs the earliest sync point first. So that the work-items of a sub-group stay in
/// the same iteration of a loop, as on a GPU, they also meet at the end of each.
void orderSyncPoints(Function &kernel, RegionPlan &plan) {
  if (none_of(plan.regions, std::mem_fn(&Region::isScheduled)))
    return;
  LoopInfo loops((DominatorTree(kernel)));
  for (Region &region : plan.regions) {
    SetVector<Loop *> enclosing;
    for (CallInst *syncPoint : region.syncPoints)
      if (primitiveCalledBy(*syncPoint) != Primitive::WorkGroupBarrier && !isYield(*syncPoint))
        for (Loop *loop = loops.getLoopFor(syncPoint->getParent());
             loop && !plan.nodes.contains(loop->getHeader()); loop = loop->getParentLoop())
          enclosing.insert(loop);
    for (Loop *loop : enclosing) {
      SmallVector<BasicBlock *> latches;
      loop->getLoopLatches(latches);
      BasicBlock *before = SplitBlockPredecessors(loop->getHeader(), latches, ".again");
      IRBuilder<> builder(before->getTerminator());
      CallInst *syncPoint = callPrimitive(builder, Primitive::SubGroupBarrier);
      isolate(*syncPoint);
      region.syncPoints.push_back(syncPoint);
      for (BasicBlock *block :
           {before, syncPoint->getParent(), syncPoint->getParent()->getSingleSuccessor()}) {
        region.blocks.push_back(block);
        loop->addBasicBlockToLoop(block, loops);
      }
    }
  }
  const auto rank = programOrder(kernel, loops);
  for (Region &region : plan.regions)
    sort(region.syncPoints, [&](CallInst *a, CallInst *b) {
      return rank.lookup(a->getParent()) < rank.lookup(b->getParent());
    });
}

} // namespace

void prepareForRegions(Function &kernel, bool optimize) {
  EliminateUnreachableBlocks(kernel);
  BasicBlock *body = &kernel.getEntryBlock();
  BasicBlock *entry = BasicBlock::Create(kernel.getContext(), "group", &kernel, body);
  Instruction *jump = IRBuilder<>(entry).CreateBr(body);
  for (Instruction &instruction : make_early_inc_range(*body))
    if (isa<AllocaInst>(instruction) && isa<Constant>(instruction.getOperand(0)))
      instruction.moveBefore(jump->getIterator());
  unifyReturns(kernel);
  if (!optimize)
    return;
  DominatorTree dominators(kernel);
  LoopInfo loops(dominators);
  for (Loop *loop : loops.getTopLevelLoopsVector())
    simplifyLoop(loop, &dominators, &loops, nullptr, nullptr, nullptr, false);
  hoistInvariants(kernel);
}

RegionPlan planRegions(Function &kernel, bool optimize) {
  // The work-item that a spinning one waits for must be free to run on to the kernel's end.
  const std::vector<CallInst *> syncPoints = syncPointsOf(kernel);
  const bool tryMany =
      optimize && !syncPoints.empty() && none_of(make_pointee_range(syncPoints), isYield);
  if (tryMany)
    encloseDivergentSyncPoints(kernel);
  for (CallInst *syncPoint : syncPointsOf(kernel))
    isolate(*syncPoint);
  std::optional<RegionPlan> plan = tryMany ? planManyRegions(kernel) : std::nullopt;
  if (!plan)
    plan = planOneRegion(kernel);
  orderSyncPoints(kernel, *plan);
  return std::move(*plan);
}

} // namespace dpcxx::cpu
