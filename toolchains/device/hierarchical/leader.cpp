// Code at work-group scope runs once, as far as anyone can tell.
//
// The scope falls into regions with one entry each. A region starts after work-item scope, or
// where paths from two regions meet. All work-items run a region that only computes and reads. In
// any other, the blocks below the common dominator of the effects are the leader's:
//
//     barrier
//     if (leader) { the blocks, which store their results and their exit in local memory }
//     barrier
//     load those, and take the exit
//
// So a loop that holds no work-item scope runs without barriers, whatever it does.
#include "toolchains/device/hierarchical/scopes.hpp"
#include "toolchains/device/passes/image_tools.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/IteratedDominanceFrontier.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace dpcxx::hierarchical {
namespace {

/// The first dominates the others.
using Region = SetVector<BasicBlock *>;

bool isGroupQuery(const Instruction &instruction) {
  constexpr StringLiteral Queries[] = {"__dpcxx_group_id", "__dpcxx_local_size",
                                       "__dpcxx_group_count", "__dpcxx_local_memory"};
  return any_of(Queries, [&](StringRef name) { return isCallTo(instruction, name); });
}

/// The leader's own variables belong to functions that lie within one region.
bool usesPrivateVariable(const Instruction &instruction) {
  return any_of(instruction.operand_values(), IsaPred<AllocaInst>);
}

/// False if all work-items may run it, and get the same result.
bool needsLeader(const Instruction &instruction) {
  if (const auto *intrinsic = dyn_cast<IntrinsicInst>(&instruction))
    return intrinsic->getCalledFunction()->isTargetIntrinsic() ||
           (!intrinsic->isAssumeLikeIntrinsic() && intrinsic->mayHaveSideEffects());
  if (isa<CallBase>(instruction))
    return !isGroupQuery(instruction) && !isCallTo(instruction, "__dpcxx_fits_in_int") &&
           !isCallTo(instruction, "__dpcxx_row_offset");
  return instruction.mayHaveSideEffects();
}

/// Computing an address again keeps its origin in sight. Floating-point code might round otherwise.
bool canRecompute(const Instruction &instruction) {
  if (isa<GetElementPtrInst, AddrSpaceCastInst>(instruction) || isGroupQuery(instruction))
    return true;
  const bool isExact = instruction.getType()->isIntOrPtrTy() &&
                       isa<BinaryOperator, CastInst, ICmpInst, SelectInst>(instruction);
  return (isExact || readsArguments(instruction)) && isSafeToSpeculativelyExecute(&instruction);
}

std::vector<Region> findLeaderRegions(Function &kernel, const BlockSet &groupScope) {
  DominatorTree dominators(kernel);
  const LoopInfo loops(dominators);
  SmallPtrSet<BasicBlock *, 32> itemScope;
  for (BasicBlock &block : kernel)
    if (!groupScope.contains(&block))
      itemScope.insert(&block);
  ForwardIDFCalculator frontier(dominators);
  frontier.setDefiningBlocks(itemScope);
  SmallVector<BasicBlock *> joins;
  frontier.calculate(joins);

  DenseMap<BasicBlock *, BasicBlock *> entryOf;
  for (BasicBlock *join : joins)
    entryOf[join] = join;
  MapVector<BasicBlock *, Region> regions;
  for (BasicBlock *block : ReversePostOrderTraversal(&kernel)) {
    if (itemScope.contains(block))
      continue;
    BasicBlock *parent = dominators[block]->getIDom()->getBlock();
    BasicBlock *inherited = itemScope.contains(parent) ? block : entryOf.lookup(parent);
    regions[entryOf.try_emplace(block, inherited).first->second].insert(block);
  }

  std::vector<Region> guarded;
  for (auto &[entry, region] : regions) {
    BasicBlock *top = nullptr;
    for (BasicBlock *block : region)
      if (any_of(*block, usesPrivateVariable))
        top = entry;
      else if (any_of(*block, needsLeader))
        top = top ? dominators.findNearestCommonDominator(top, block) : block;
    if (!top)
      continue;
    for (const Loop *loop = loops.getLoopFor(top);
         loop && loop->getHeader() != entry && region.contains(loop->getHeader());
         loop = loops.getLoopFor(top))
      top = dominators[loop->getHeader()]->getIDom()->getBlock();
    region.remove_if([&](BasicBlock *block) { return !dominators.dominates(top, block); });
    guarded.push_back(std::move(region));
  }
  return guarded;
}

Value *isLeader(IRBuilderBase &builder) {
  Value *any = nullptr;
  for (int axis = 0; axis < 3; ++axis) {
    CallInst *id =
        callLibrary(builder, "__dpcxx_local_id", builder.getInt64Ty(), builder.getInt32(axis));
    id->setDoesNotAccessMemory();
    any = any ? builder.CreateOr(any, id) : id;
  }
  return builder.CreateIsNull(any);
}

class Guard {
public:
  explicit Guard(const Region &region)
      : kernel(*region.front()->getParent()), builder(kernel.getContext()) {
    // The entry's phis stay outside, so an edge back to them is an exit.
    BasicBlock *head = region.front();
    blocks.insert(head->splitBasicBlock(head->getFirstNonPHIIt(), "leader"));
    blocks.insert_range(drop_begin(region));
    join = createBlock("led");
    head->getTerminator()->eraseFromParent();
    builder.SetInsertPoint(head);
    createBarrier(builder);
    builder.CreateCondBr(isLeader(builder), blocks.front(), join);
  }

  void run() {
    const std::vector<BasicBlock *> body(blocks.begin(), blocks.end());
    BasicBlock *done = createBlock("leader.done");
    builder.SetInsertPoint(done);
    PHINode *taken = builder.CreatePHI(builder.getInt32Ty(), 2);
    builder.CreateBr(join);
    blocks.insert(done);
    const std::vector<BasicBlock *> exits = divertExits(body, *taken);

    builder.SetInsertPoint(join);
    createBarrier(builder);
    for (BasicBlock *block : body)
      for (Instruction *value : to_vector(make_pointer_range(*block)))
        for (Use &use : make_early_inc_range(value->uses()))
          if (!blocks.contains(cast<Instruction>(use.getUser())->getParent()))
            use.set(broadcast(value));

    if (exits.empty()) {
      done->eraseFromParent();
      builder.CreateRetVoid();
    } else if (exits.size() == 1) {
      taken->eraseFromParent();
      builder.CreateBr(exits.front());
    } else {
      SwitchInst *choice = builder.CreateSwitch(broadcast(taken), exits.front());
      for (const auto [number, exit] : drop_begin(enumerate(exits)))
        choice->addCase(builder.getInt32(number), exit);
    }
  }

private:
  BasicBlock *createBlock(StringRef name) {
    return BasicBlock::Create(kernel.getContext(), name, &kernel);
  }

  /// Cuts each edge that leaves. Its first half tells `taken` the number of its second half.
  std::vector<BasicBlock *> divertExits(ArrayRef<BasicBlock *> body, PHINode &taken) {
    std::vector<BasicBlock *> exits;
    for (BasicBlock *block : body)
      for (unsigned index = 0; index < succ_size(block); ++index) {
        BasicBlock *target = block->getTerminator()->getSuccessor(index);
        if (blocks.contains(target))
          continue;
        BasicBlock *first = createBlock("leader.exit"), *second = createBlock("exit");
        BranchInst::Create(taken.getParent(), first);
        BranchInst::Create(target, second);
        block->getTerminator()->setSuccessor(index, first);
        for (PHINode &phi : target->phis())
          phi.setIncomingBlock(phi.getBasicBlockIndex(block), second);
        taken.addIncoming(builder.getInt32(exits.size()), first);
        exits.push_back(second);
      }
    return exits;
  }

  /// The leader's value, for all work-items. It is undefined if the leader did not get there.
  Value *broadcast(Value *value) {
    auto *original = dyn_cast<Instruction>(value);
    if (!original || !blocks.contains(original->getParent()))
      return value;
    if (Value *known = copies.lookup(original))
      return known;
    Value *copy = canRecompute(*original) ? recompute(*original) : passThroughMemory(*original);
    return copies[original] = copy;
  }

  Value *recompute(Instruction &original) {
    Instruction *copy = original.clone();
    copy->dropUBImplyingAttrsAndMetadata();
    for (Use &operand : copy->operands())
      operand.set(broadcast(operand));
    return builder.Insert(copy);
  }

  Value *passThroughMemory(Instruction &original) {
    const DataLayout &layout = kernel.getDataLayout();
    Type *type = original.getType()->isIntegerTy(1) ? builder.getInt8Ty() : original.getType();
    Value *slot =
        allocateLocal(kernel, layout.getTypeAllocSize(type), layout.getABITypeAlign(type));
    IRBuilder<> leader(original.getParent(), *original.getInsertionPointAfterDef());
    Value *stored = type == original.getType() ? &original : leader.CreateZExt(&original, type);
    leader.CreateStore(stored, slot);
    return builder.CreateTrunc(builder.CreateLoad(type, slot), original.getType());
  }

  Function &kernel;
  IRBuilder<> builder;
  Region blocks;
  BasicBlock *join;
  DenseMap<Instruction *, Value *> copies;
};

} // namespace

void guardSideEffects(Function &kernel, const BlockSet &groupScope) {
  for (const Region &region : findLeaderRegions(kernel, groupScope))
    Guard(region).run();
}

} // namespace dpcxx::hierarchical
