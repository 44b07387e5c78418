#include "toolchains/targets/cpu/passes/work_item_loops.hpp"

#include "runtime/abi/cpu_kernel.hpp"
#include "toolchains/targets/cpu/passes/entry_point.hpp"
#include "toolchains/targets/cpu/passes/item_states.hpp"
#include "toolchains/targets/cpu/passes/item_storage.hpp"
#include "toolchains/targets/cpu/passes/primitives.hpp"
#include "toolchains/targets/cpu/passes/region_bounds.hpp"
#include "toolchains/targets/cpu/passes/strides.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <map>

using namespace llvm;

namespace dpcxx::cpu {
namespace {

/// The ends of a loop over the work-items. `body` and `done` have no terminator yet.
struct ItemLoop {
  BasicBlock *body, *next, *done;
  Value *index;
};

class LoopBuilder {
public:
  LoopBuilder(Function &kernel, bool optimize)
      : kernel(kernel), subGroupSize(subGroupSizeOf(kernel)), optimize(optimize),
        plan(planRegions(kernel, optimize)), storage(kernel), builder(kernel.getContext()) {}

  Error run() {
    if (any_of(plan.regions,
               [](const Region &region) { return region.syncPoints.size() >= abi::CpuNoPoint; }))
      return createStringError("a kernel has too many barriers and sub-group functions");
    if (any_of(plan.regions, std::mem_fn(&Region::isScheduled)))
      states.emplace(kernel, storage);
    std::vector<std::pair<CallInst *, Instruction *>> votes;
    for (CallInst *syncPoint : syncPointsOf(kernel))
      if (primitiveCalledBy(*syncPoint) == Primitive::AnyItem)
        votes.emplace_back(syncPoint, takeVote(*syncPoint));
      else
        passValuesThroughStorage(*syncPoint);
    keepLiveValues(kernel, plan, storage);
    recordNeed(kernel, Need::PrivateMemory, storage.frameSize() + stackSize());

    for (unsigned axis = 0; axis < 2; ++axis)
      sizes[axis] = loadSize(offsetof(abi::CpuWorkGroup, size) + axis * sizeof(uint32_t));
    itemCount = loadSize(offsetof(abi::CpuWorkGroup, itemCount));
    // A dead end may be reached before any loop.
    builder.SetInsertPoint(kernel.getEntryBlock().getTerminator());
    Value *zero = builder.getInt64(0);
    selectItem(zero, zero, zero, zero);
    if (optimize)
      findRegularRegions();
    for (Region &region : plan.regions)
      if (region.isScheduled())
        schedule(region);
      else if (!runsOnce(region))
        loopOver(region);
    for (const auto &[syncPoint, vote] : votes)
      countVotes(*syncPoint, *vote);
    keepBarriersOpaque();
    replacePrimitives();
    recordNeed(kernel, Need::ItemStorage, storage.size());
    return Error::success();
  }

private:
  uint64_t stackSize() const {
    uint64_t size = 0;
    for (const Instruction &instruction : kernel.getEntryBlock())
      if (const auto *variable = dyn_cast<AllocaInst>(&instruction))
        size += *variable->getAllocationSize(kernel.getDataLayout());
    return size;
  }

  Value *loadSize(size_t offset) {
    auto *size = cast<LoadInst>(loadGroupField(kernel, builder.getInt32Ty(), offset));
    size->setMetadata(LLVMContext::MD_range,
                      MDBuilder(kernel.getContext())
                          .createRange(APInt(32, 1), APInt(32, abi::CpuMaxTileSize + 1)));
    return IRBuilder<>(size->getNextNode()).CreateZExt(size, builder.getInt64Ty());
  }

  /// Each work-item writes its value before the sync point, and reads the others' after it.
  void passValuesThroughStorage(CallInst &syncPoint) {
    if (syncPoint.arg_empty())
      return;
    const bool isExchange = primitiveCalledBy(syncPoint) == Primitive::Exchange;
    Type *type = builder.getIntNTy(isExchange ? 32 : 8);
    Value *array = storage.addArray(type), *source = syncPoint.getArgOperand(1);
    BasicBlock *block = syncPoint.getParent(), *after = block->getSingleSuccessor();

    builder.SetInsertPoint(block->getSinglePredecessor()->getTerminator());
    builder.CreateStore(
        builder.CreateZExt(syncPoint.getArgOperand(0), type),
        builder.CreateInBoundsGEP(type, array, callPrimitive(builder, Primitive::Index)));

    builder.SetInsertPoint(after, after->getFirstInsertionPt());
    const auto read = [&](Value *from, Type *element) -> Value * {
      Type *wide = isExchange ? element : FixedVectorType::get(element, subGroupSize);
      // Work-items that take no part have written nothing.
      return builder.CreateFreeze(
          builder.CreateAlignedLoad(wide, builder.CreateInBoundsGEP(element, from, source),
                                    kernel.getDataLayout().getABITypeAlign(element)));
    };
    Value *result = read(array, type);
    if (!plan.nodes.contains(block))
      result = builder.CreateSelect(
          builder.CreateIsNotNull(read(states->activeItems(), builder.getInt8Ty())), result,
          Constant::getNullValue(result->getType()));
    if (!isExchange)
      result = builder.CreateZExt(
          builder.CreateBitCast(builder.CreateIsNotNull(result), builder.getIntNTy(subGroupSize)),
          builder.getInt64Ty());
    syncPoint.replaceAllUsesWith(result);
    dropArguments(syncPoint);
  }

  static void dropArguments(CallInst &syncPoint) {
    for (Use &argument : syncPoint.args())
      argument.set(PoisonValue::get(argument->getType()));
  }

  /// Holds a work-item's predicate in the region before the sync point.
  Instruction *takeVote(CallInst &syncPoint) {
    builder.SetInsertPoint(syncPoint.getParent()->getSinglePredecessor()->getTerminator());
    Instruction *vote = builder.Insert(new FreezeInst(syncPoint.getArgOperand(0)));
    dropArguments(syncPoint);
    return vote;
  }

  void countVotes(CallInst &syncPoint, Instruction &vote) {
    Type *type = builder.getInt1Ty();
    builder.SetInsertPoint(&kernel.getEntryBlock().front());
    Value *any = builder.CreateAlloca(type);
    builder.CreateStore(builder.getFalse(), any);
    builder.SetInsertPoint(vote.getNextNode());
    builder.CreateStore(builder.CreateOr(builder.CreateLoad(type, any), &vote), any);
    builder.SetInsertPoint(&syncPoint);
    syncPoint.replaceAllUsesWith(builder.CreateLoad(type, any));
    builder.CreateStore(builder.getFalse(), any);
  }

  void findRegularRegions() {
    const DominatorTree dominators(kernel);
    Strides strides(dominators);
    for (const Region &region : plan.regions)
      if (none_of(region.blocks, [&](BasicBlock *block) {
            return any_of(*block, [&](Instruction &access) { return strides.isScattered(access); });
          }))
        regularRegions.insert(&region);
  }

  bool runsOnce(const Region &region) const {
    return all_of(region.blocks, [&](BasicBlock *block) {
      return all_of(*block, [&](Instruction &instruction) {
        return plan.uniformity.isUniform(&instruction) || isIdentity(instruction) ||
               (instruction.isTerminator() && instruction.getNumSuccessors() == 1);
      });
    });
  }

  BasicBlock *newBlock(const char *name, BasicBlock *before) {
    return BasicBlock::Create(kernel.getContext(), name, &kernel, before);
  }

  /// Puts a new block between the region and the node before it, and moves the builder there.
  void beginBefore(Region &region) {
    BasicBlock *start = newBlock("items", region.entry);
    BasicBlock *node = region.entry->getUniquePredecessor();
    for (const PHINode &phi : region.entry->phis())
      plan.uniformity.forget(&phi);
    FoldSingleEntryPHINodes(region.entry);
    node->getTerminator()->replaceSuccessorWith(region.entry, start);
    builder.SetInsertPoint(start);
    builder.SetCurrentDebugLocation({});
  }

  /// Leads from `done` to the node after the region, and from the region's exit to `next`.
  void redirectExit(Region &region, BasicBlock *next, BasicBlock *done) {
    BasicBlock *node = region.exit->getSingleSuccessor();
    node->replacePhiUsesWith(region.exit, done);
    region.exit->getTerminator()->replaceSuccessorWith(node, next);
    IRBuilder<>(done).CreateBr(node);
  }

  void setIdentity(Primitive identity, Value *value) {
    AllocaInst *&variable = identities[identity];
    if (!variable)
      variable = IRBuilder<>(&kernel.getEntryBlock().front()).CreateAlloca(value->getType());
    builder.CreateStore(value, variable);
  }

  void selectItem(Value *x, Value *y, Value *z, Value *index) {
    setIdentity(Primitive::X, x);
    setIdentity(Primitive::Y, y);
    setIdentity(Primitive::Z, z);
    setIdentity(Primitive::Index, index);
    if (Value *frame = storage.selectFrame(builder, index))
      setIdentity(Primitive::Frame, frame);
  }

  /// The inner loop runs along axis 0; the outer one over the rows, whichever axis they are on.
  ItemLoop buildItemLoop(Region &region, Value *width) {
    BasicBlock *start = builder.GetInsertBlock(), *later = region.exit->getNextNode();
    BasicBlock *row = newBlock("row", region.entry), *body = newBlock("item", region.entry);
    BasicBlock *next = newBlock("next.item", later), *nextRow = newBlock("next.row", later);
    BasicBlock *done = newBlock("items.done", later);
    Value *zero = builder.getInt64(0), *one = builder.getInt64(1);
    const auto counter = [&](BasicBlock *from) {
      PHINode *phi = builder.CreatePHI(builder.getInt64Ty(), 2);
      phi->addIncoming(zero, from);
      return phi;
    };
    const auto add = [&](Value *a, Value *b) { return builder.CreateAdd(a, b, "", true, true); };

    builder.CreateBr(row);
    builder.SetInsertPoint(row);
    PHINode *first = counter(start), *y = counter(start), *z = counter(start);
    builder.CreateBr(body);

    builder.SetInsertPoint(body);
    PHINode *x = counter(row);
    Value *index = add(first, x);
    selectItem(x, y, z, index);

    builder.SetInsertPoint(next);
    x->addIncoming(add(x, one), next);
    builder.CreateCondBr(builder.CreateICmpEQ(x->getIncomingValue(1), width), nextRow, body);

    builder.SetInsertPoint(nextRow);
    Value *below = add(y, one), *wraps = builder.CreateICmpEQ(below, sizes[1]);
    y->addIncoming(builder.CreateSelect(wraps, zero, below), nextRow);
    z->addIncoming(add(z, builder.CreateZExt(wraps, z->getType())), nextRow);
    first->addIncoming(add(first, sizes[0]), nextRow);
    builder.CreateCondBr(builder.CreateICmpEQ(first->getIncomingValue(1), itemCount), done, row);
    return {.body = body, .next = next, .done = done, .index = index};
  }

  /// Without a data race, one work-item's access within a region conflicts with another's only if
  /// they synchronise, or take turns with the same variable on the stack. Such a variable is an
  /// operand of its lifetime's start in the region, or it would have moved to the frames. A call
  /// that touches memory joins no access group, which voids the mark.
  MDNode *markIndependent(const Region &region) const {
    std::vector<Instruction *> accesses;
    for (BasicBlock *block : region.blocks)
      for (Instruction &instruction : *block) {
        if (instruction.isAtomic() || instruction.isVolatile() ||
            any_of(instruction.operands(), IsaPred<AllocaInst>))
          return nullptr;
        if (instruction.mayReadOrWriteMemory())
          accesses.push_back(&instruction);
      }
    MDNode *group = MDNode::getDistinct(kernel.getContext(), {});
    for (Instruction *access : accesses)
      if (isa<LoadInst, StoreInst, IntrinsicInst>(access))
        access->setMetadata(
            LLVMContext::MD_access_group,
            uniteAccessGroups(access->getMetadata(LLVMContext::MD_access_group), group));
    return group;
  }

  void loopOver(Region &region) {
    beginBefore(region);
    Value *width = optimize ? narrowRow(region, plan.uniformity, sizes[0], builder) : sizes[0];
    const ItemLoop loop = buildItemLoop(region, width);
    IRBuilder<>(loop.body).CreateBr(region.entry);
    redirectExit(region, loop.next, loop.done);
    if (!optimize)
      return;
    LLVMContext &context = kernel.getContext();
    const auto hint = [&](StringRef name, Metadata *value) {
      return MDNode::get(context, {MDString::get(context, name), value});
    };
    // Rows are often too short for several vectors at a time.
    SmallVector<MDNode *> hints = {
        hint("llvm.loop.interleave.count", ConstantAsMetadata::get(builder.getInt32(1)))};
    if (MDNode *group = markIndependent(region)) {
      hints.push_back(hint("llvm.loop.parallel_accesses", group));
      // Left to itself, the vectoriser runs short rows in scalar code to save its overflow checks.
      if (regularRegions.contains(&region))
        hints.push_back(
            hint("llvm.loop.vectorize.enable", ConstantAsMetadata::get(builder.getTrue())));
    }
    loop.next->getTerminator()->setMetadata(
        LLVMContext::MD_loop, makePostTransformationMetadata(context, nullptr, {}, hints));
  }

  /// One loop over the range of an `abi::CpuSchedule`, for code that is not vectorised anyway.
  ItemLoop buildRangeLoop(Region &region, Value *range) {
    BasicBlock *start = builder.GetInsertBlock(), *body = newBlock("item", region.entry);
    BasicBlock *next = newBlock("next.item", region.exit->getNextNode());
    BasicBlock *done = newBlock("items.done", next->getNextNode());
    Value *zero = builder.getInt64(0), *one = builder.getInt64(1);
    const auto bound = [&](size_t offset) {
      Value *field = builder.CreateInBoundsPtrAdd(range, builder.getInt64(offset));
      return builder.CreateZExt(builder.CreateLoad(builder.getInt32Ty(), field), zero->getType());
    };
    Value *begin = bound(offsetof(abi::CpuSchedule, begin));
    Value *end = bound(offsetof(abi::CpuSchedule, end));
    Value *row = builder.CreateUDiv(begin, sizes[0]);
    Value *const firsts[] = {builder.CreateURem(begin, sizes[0]), builder.CreateURem(row, sizes[1]),
                             builder.CreateUDiv(row, sizes[1]), begin};
    builder.CreateBr(body);

    builder.SetInsertPoint(body);
    SmallVector<PHINode *, 4> ids;
    for (Value *first : firsts) {
      ids.push_back(builder.CreatePHI(first->getType(), 2));
      ids.back()->addIncoming(first, start);
    }
    selectItem(ids[0], ids[1], ids[2], ids[3]);

    builder.SetInsertPoint(next);
    Value *carry = one;
    for (unsigned axis = 0; axis < 2; ++axis) {
      Value *id = builder.CreateAdd(ids[axis], carry),
            *wraps = builder.CreateICmpEQ(id, sizes[axis]);
      ids[axis]->addIncoming(builder.CreateSelect(wraps, zero, id), next);
      carry = builder.CreateZExt(wraps, zero->getType());
    }
    ids[2]->addIncoming(builder.CreateAdd(ids[2], carry), next);
    ids[3]->addIncoming(builder.CreateAdd(ids[3], one), next);
    builder.CreateCondBr(builder.CreateICmpEQ(ids[3]->getIncomingValue(1), end), done, body);
    return {.body = body, .next = next, .done = done, .index = ids[3]};
  }

  /// Runs the region in rounds. In each, the work-items that are at the earliest point go on to
  /// their next sync point.
  void schedule(Region &region) {
    beginBefore(region);
    const bool mayYield = any_of(make_pointee_range(region.syncPoints), isYield);
    Value *progress = states->start(builder, itemCount, mayYield ? subGroupSize : 0);
    BasicBlock *round = newBlock("round", region.entry), *items = newBlock("items", region.entry);
    BasicBlock *done = newBlock("rounds.done", region.exit->getNextNode());
    builder.CreateBr(round);

    builder.SetInsertPoint(round);
    Value *point = states->nextRound(builder, progress);
    builder.CreateCondBr(builder.CreateICmpEQ(point, states->point(abi::CpuNoPoint)), done, items);

    builder.SetInsertPoint(items);
    const ItemLoop loop = buildRangeLoop(region, progress);
    IRBuilder<>(loop.done).CreateBr(round);
    builder.SetInsertPoint(loop.body);
    BasicBlock *resume = newBlock("resume", region.entry);
    Value *isActive = builder.CreateLoad(
        builder.getInt8Ty(), builder.CreateInBoundsPtrAdd(states->activeItems(), loop.index));
    builder.CreateCondBr(builder.CreateIsNotNull(isActive), resume, loop.next);
    builder.SetInsertPoint(resume);
    SwitchInst *resumption = builder.CreateSwitch(point, region.entry);

    for (auto [position, syncPoint] : enumerate(region.syncPoints)) {
      // Point 0 is the region's entry.
      ConstantInt *after = states->point(position + 1);
      Instruction *jump = syncPoint->getParent()->getTerminator();
      resumption->addCase(after, jump->getSuccessor(0));
      jump->setSuccessor(0, loop.next);
      states->stopAt(*syncPoint, loop.index, after);
    }
    states->finishAt(*region.exit->getTerminator(), loop.index);
    redirectExit(region, loop.next, done);
  }

  /// A program may use memory with another type, or through another `restrict` pointer, after a
  /// barrier. So LLVM must still move no access across one, which costs no instruction.
  void keepBarriersOpaque() {
    for (BasicBlock *node : plan.nodes)
      if (Instruction &first = node->front();
          isSyncPoint(first) && primitiveCalledBy(first) < Primitive::OptionalBarrier)
        IRBuilder<>(&first).CreateFence(AtomicOrdering::AcquireRelease, SyncScope::SingleThread);
  }

  void replacePrimitives() {
    for (Instruction &instruction : make_early_inc_range(instructions(kernel))) {
      if (isIdentity(instruction))
        instruction.replaceAllUsesWith(
            IRBuilder<>(&instruction)
                .CreateLoad(instruction.getType(), identities.at(primitiveCalledBy(instruction))));
      else if (!isSyncPoint(instruction))
        continue;
      instruction.eraseFromParent();
    }
  }

  Function &kernel;
  const unsigned subGroupSize;
  const bool optimize;
  RegionPlan plan;
  ItemStorage storage;
  IRBuilder<> builder;
  Value *sizes[2] = {}, *itemCount = nullptr;
  /// Only if a region is scheduled.
  std::optional<ItemStates> states;
  std::map<Primitive, AllocaInst *> identities;
  /// Those whose neighbouring work-items access neighbouring memory.
  DenseSet<const Region *> regularRegions;
};

} // namespace

Error buildWorkItemLoops(Function &kernel, bool optimize) {
  return LoopBuilder(kernel, optimize).run();
}

} // namespace dpcxx::cpu
