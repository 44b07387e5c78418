#include "toolchains/targets/cpu/passes/work_item_loops.hpp"

#include "runtime/abi/cpu_kernel.hpp"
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
  LoopBuilder(Function &kernel, unsigned subGroupSize, bool optimize)
      : kernel(kernel), subGroupSize(subGroupSize), optimize(optimize),
        plan(planRegions(kernel, optimize)), storage(kernel), builder(kernel.getContext()) {}

  MemoryNeeds run() {
    if (any_of(plan.regions, std::mem_fn(&Region::isScheduled))) {
      states = storage.addArray(builder.getInt32Ty());
      active = storage.addArray(builder.getInt8Ty());
    }
    std::vector<std::pair<CallInst *, Instruction *>> votes;
    for (CallInst *meeting : meetingsOf(kernel))
      if (primitiveCalledBy(*meeting) == Primitive::AnyItem)
        votes.emplace_back(meeting, takeVote(*meeting));
      else
        passValuesThroughStorage(*meeting);
    keepLiveValues(kernel, plan, storage);
    const uint64_t privateMemory = storage.frameSize() + stackSize();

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
    for (const auto &[meeting, vote] : votes)
      countVotes(*meeting, *vote);
    replacePrimitives();
    return {.itemStorage = storage.size(), .privateMemory = privateMemory};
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

  /// Each work-item writes its value before the meeting, and reads the others' after it.
  void passValuesThroughStorage(CallInst &meeting) {
    if (meeting.arg_empty())
      return;
    const bool isExchange = primitiveCalledBy(meeting) == Primitive::Exchange;
    Type *type = builder.getIntNTy(isExchange ? 32 : 8);
    Value *array = storage.addArray(type), *source = meeting.getArgOperand(1);
    BasicBlock *block = meeting.getParent(), *after = block->getSingleSuccessor();

    builder.SetInsertPoint(block->getSinglePredecessor()->getTerminator());
    builder.CreateStore(
        builder.CreateZExt(meeting.getArgOperand(0), type),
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
      result = builder.CreateSelect(builder.CreateIsNotNull(read(active, builder.getInt8Ty())),
                                    result, Constant::getNullValue(result->getType()));
    if (!isExchange)
      result = builder.CreateZExt(
          builder.CreateBitCast(builder.CreateIsNotNull(result), builder.getIntNTy(subGroupSize)),
          builder.getInt64Ty());
    meeting.replaceAllUsesWith(result);
    dropArguments(meeting);
  }

  static void dropArguments(CallInst &meeting) {
    for (Use &argument : meeting.args())
      argument.set(PoisonValue::get(argument->getType()));
  }

  /// Holds a work-item's predicate in the region before the meeting.
  Instruction *takeVote(CallInst &meeting) {
    builder.SetInsertPoint(meeting.getParent()->getSinglePredecessor()->getTerminator());
    Instruction *vote = builder.Insert(new FreezeInst(meeting.getArgOperand(0)));
    dropArguments(meeting);
    return vote;
  }

  void countVotes(CallInst &meeting, Instruction &vote) {
    Type *type = builder.getInt1Ty();
    builder.SetInsertPoint(&kernel.getEntryBlock().front());
    Value *any = builder.CreateAlloca(type);
    builder.CreateStore(builder.getFalse(), any);
    builder.SetInsertPoint(vote.getNextNode());
    builder.CreateStore(builder.CreateOr(builder.CreateLoad(type, any), &vote), any);
    builder.SetInsertPoint(&meeting);
    meeting.replaceAllUsesWith(builder.CreateLoad(type, any));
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

  /// Work-items do not depend on each other between barriers, unless they use atomics or take
  /// turns with the same variable on the stack.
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
  /// their next meeting.
  void schedule(Region &region) {
    beginBefore(region);
    Type *stateType = builder.getInt32Ty(), *pointer = builder.getPtrTy();
    builder.CreateMemSet(states, builder.getInt8(0), builder.CreateShl(itemCount, 2), Align(4));
    auto *progressType = ArrayType::get(stateType, sizeof(abi::CpuSchedule) / sizeof(uint32_t));
    Value *progress = IRBuilder<>(&kernel.getEntryBlock().front()).CreateAlloca(progressType);
    Value *const fields[] = {builder.getInt32(0), builder.CreateTrunc(itemCount, stateType),
                             builder.getInt32(any_of(region.meetings, isYield) ? subGroupSize : 0),
                             builder.getInt32(0)};
    for (const auto [position, field] : enumerate(fields))
      builder.CreateStore(field, builder.CreateConstInBoundsGEP1_64(stateType, progress, position));
    BasicBlock *round = newBlock("round", region.entry), *items = newBlock("items", region.entry);
    BasicBlock *done = newBlock("rounds.done", region.exit->getNextNode());
    builder.CreateBr(round);

    builder.SetInsertPoint(round);
    Value *point =
        builder.CreateCall(FunctionType::get(stateType, {pointer, pointer, pointer}, false),
                           loadGroupField(kernel, pointer, offsetof(abi::CpuWorkGroup, schedule)),
                           {states, active, progress});
    builder.CreateCondBr(builder.CreateICmpEQ(point, builder.getInt32(abi::CpuItemDone)), done,
                         items);

    builder.SetInsertPoint(items);
    const ItemLoop loop = buildRangeLoop(region, progress);
    IRBuilder<>(loop.done).CreateBr(round);
    builder.SetInsertPoint(loop.body);
    Value *state = builder.CreateInBoundsGEP(stateType, states, loop.index);
    BasicBlock *resume = newBlock("resume", region.entry);
    builder.CreateCondBr(
        builder.CreateIsNotNull(builder.CreateLoad(
            builder.getInt8Ty(), builder.CreateInBoundsPtrAdd(active, loop.index))),
        resume, loop.next);
    builder.SetInsertPoint(resume);
    SwitchInst *points = builder.CreateSwitch(point, region.entry);

    for (auto [position, meeting] : enumerate(region.meetings)) {
      const uint32_t number = 2 * (position + 1) + (isYield(meeting) ? abi::CpuItemYields : 0);
      const bool waits = primitiveCalledBy(*meeting) == Primitive::WorkGroupBarrier;
      Instruction *jump = meeting->getParent()->getTerminator();
      points->addCase(builder.getInt32(number), jump->getSuccessor(0));
      jump->setSuccessor(0, loop.next);
      IRBuilder<>(jump).CreateStore(builder.getInt32(number + (waits ? abi::CpuItemWaits : 0)),
                                    state);
    }
    IRBuilder<>(region.exit->getTerminator())
        .CreateStore(builder.getInt32(abi::CpuItemDone), state);
    redirectExit(region, loop.next, done);
  }

  void replacePrimitives() {
    for (Instruction &instruction : make_early_inc_range(instructions(kernel))) {
      if (isIdentity(instruction))
        instruction.replaceAllUsesWith(
            IRBuilder<>(&instruction)
                .CreateLoad(instruction.getType(), identities.at(primitiveCalledBy(instruction))));
      else if (!isMeeting(instruction))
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
  /// The arrays of `abi::CpuWorkGroup::schedule`.
  Value *states = nullptr, *active = nullptr;
  std::map<Primitive, AllocaInst *> identities;
  /// Those whose neighbouring work-items access neighbouring memory.
  DenseSet<const Region *> regularRegions;
};

} // namespace

MemoryNeeds buildWorkItemLoops(Function &kernel, unsigned subGroupSize, bool optimize) {
  return LoopBuilder(kernel, subGroupSize, optimize).run();
}

} // namespace dpcxx::cpu
