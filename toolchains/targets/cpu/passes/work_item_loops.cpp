#include "toolchains/targets/cpu/passes/work_item_loops.hpp"

#include "runtime/abi/cpu_kernel.hpp"
#include "toolchains/targets/cpu/passes/assumption_tests.hpp"
#include "toolchains/targets/cpu/passes/entry_point.hpp"
#include "toolchains/targets/cpu/passes/primitives.hpp"
#include "toolchains/targets/cpu/passes/scheduled_points.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include <map>

using namespace llvm;

namespace dpcxx::cpu {
namespace {

/// Gives the kernel an entry block that will run once, with all its variables.
void addPrologue(Function &kernel) {
  EliminateUnreachableBlocks(kernel);
  BasicBlock *body = &kernel.getEntryBlock();
  BasicBlock *entry = BasicBlock::Create(kernel.getContext(), "group", &kernel, body);
  Instruction *jump = IRBuilder<>(entry).CreateBr(body);
  for (Instruction &instruction : make_early_inc_range(*body))
    if (isa<AllocaInst>(instruction))
      instruction.moveBefore(jump->getIterator());
}

/// Moves to the end of `target` what depends only on it and on the entry block. Vectors stay, since
/// there are too few registers to keep them in.
void hoistInvariants(BasicBlock &target) {
  // Each then lives in all blocks, and register allocation takes time for the product.
  constexpr unsigned Most = 150;
  unsigned count = 0;
  const auto isInvariant = [&](const Value *value) {
    const auto *source = dyn_cast<Instruction>(value);
    return !source || ((source->getParent() == &target || source->getParent()->isEntryBlock()) &&
                       !isa<AllocaInst>(source));
  };
  const ReversePostOrderTraversal order(&target);
  for (BasicBlock *block : drop_begin(order))
    for (Instruction &instruction : make_early_inc_range(*block)) {
      if (instruction.getType()->isVectorTy() || !all_of(instruction.operands(), isInvariant))
        continue;
      const auto *load = dyn_cast<LoadInst>(&instruction);
      const bool isPure = load ? isa<Argument>(getUnderlyingObject(load->getPointerOperand()))
                               : !instruction.mayReadOrWriteMemory() && !isIdentity(instruction);
      if (isPure && isSafeToSpeculativelyExecute(&instruction)) {
        instruction.dropUBImplyingAttrsAndMetadata();
        instruction.moveBefore(target.getTerminator()->getIterator());
        instruction.updateLocationAfterHoist();
        if (++count == Most)
          return;
      }
    }
}

/// A value that a loop computes is then written to the frame once, after the loop.
void closeLoops(Function &kernel) {
  const DominatorTree dominators(kernel);
  const LoopInfo loops(dominators);
  for (Loop *loop : loops)
    formLCSSARecursively(*loop, dominators, &loops, nullptr);
}

class LoopBuilder {
public:
  explicit LoopBuilder(Function &kernel)
      : kernel(kernel), shape(gangShapeOf(kernel)), assumptions(kernel), storage(kernel),
        builder(kernel.getContext()), body(kernel.getEntryBlock().getSingleSuccessor()),
        points(syncPointsOf(kernel)) {}

  Error run() {
    const bool isScheduled =
        any_of(points, [](CallInst *point) { return isYield(*point) || isSubGroupSync(*point); });
    if (isScheduled)
      points = orderSyncPoints(kernel);
    if (isScheduled && points.size() >= abi::CpuNoPoint)
      return createStringError("a kernel has too many barriers and sub-group functions");
    std::optional<ItemStates> states;
    if (isScheduled) {
      assert(shape.width == 1);
      states.emplace(kernel, storage);
      for (CallInst *point : points)
        if (!point->arg_empty())
          passThroughStorage(*point, storage, *states, subGroupSizeOf(kernel));
    }
    // From the last on, since a split moves all that follows it.
    for (CallInst *point : reverse(points))
      point->getParent()->splitBasicBlock(point->getNextNode(), "resume");
    for (BasicBlock &block : kernel)
      if (auto *exit = dyn_cast<ReturnInst>(block.getTerminator()))
        returns.push_back(exit);
    if (!points.empty())
      storage.findLiveVariables();

    for (const unsigned axis : seq(2U))
      sizes[axis] =
          loadGroupSize(kernel, offsetof(abi::CpuWorkGroup, size) + axis * sizeof(uint32_t));
    itemCount = loadGroupSize(kernel, offsetof(abi::CpuWorkGroup, itemCount));
    builder.SetInsertPoint(newBlock("start"));
    kernel.getEntryBlock().getTerminator()->setSuccessor(0, builder.GetInsertBlock());
    if (states)
      schedule(*states);
    else if (!points.empty())
      loopInRounds();
    else
      loopOnce();
    builder.CreateRetVoid();

    for (ReturnInst *exit : returns)
      ReplaceInstWithInst(exit, BranchInst::Create(next));
    for (CallInst *point : points)
      point->eraseFromParent();
    for (Instruction &call : make_early_inc_range(instructions(kernel)))
      if (isIdentity(call)) {
        call.replaceAllUsesWith(identities.at(primitiveCalledBy(call)));
        call.eraseFromParent();
      }
    if (shape.width > 1 && points.empty())
      hoistInvariants(*row);
    storage.finish();
    if (!registers.empty()) {
      DominatorTree dominators(kernel);
      PromoteMemToReg(registers, dominators);
    }
    recordNeed(kernel, Need::ItemStorage, storage.size());
    return Error::success();
  }

private:
  BasicBlock *newBlock(const char *name) {
    return BasicBlock::Create(kernel.getContext(), name, &kernel, body);
  }
  BasicBlock *newLastBlock(const char *name) {
    return BasicBlock::Create(kernel.getContext(), name, &kernel);
  }
  BasicBlock *continueIn(BasicBlock *block) {
    builder.CreateBr(block);
    builder.SetInsertPoint(block);
    return block;
  }
  PHINode *counter(Value *first, BasicBlock *from) {
    PHINode *phi = builder.CreatePHI(first->getType(), 2);
    phi->addIncoming(first, from);
    return phi;
  }
  Value *advance(PHINode *counter, Value *step) {
    Value *sum = builder.CreateAdd(counter, step, "", /*HasNUW=*/true, /*HasNSW=*/true);
    counter->addIncoming(sum, builder.GetInsertBlock());
    return sum;
  }
  /// For a counter that starts anew at `size`. Returns the carry.
  Value *advanceWithin(PHINode *counter, Value *step, Value *size) {
    Value *sum = builder.CreateAdd(counter, step), *wraps = builder.CreateICmpEQ(sum, size);
    counter->addIncoming(builder.CreateSelect(wraps, builder.getInt64(0), sum),
                         builder.GetInsertBlock());
    return builder.CreateZExt(wraps, sum->getType());
  }

  Value *rowSize() const { return shape.isSubGroup ? itemCount : sizes[0]; }

  /// Defines the ids of a gang in the row whose first index is given. Returns its step along x.
  /// `rowHolds` may be null, or spare the gang the test of its assumptions.
  Value *identify(Value *x, Value *y, Value *z, Value *first, Value *rowHolds = nullptr) {
    Value *one = builder.getInt64(1);
    identities = {{Primitive::X, x},
                  {Primitive::Y, y},
                  {Primitive::Z, z},
                  {Primitive::Index, builder.CreateAdd(first, x, "", true, true)}};
    Value *step = builder.getInt64(shape.width), *left = builder.CreateSub(rowSize(), x);
    if (!assumptions.isEmpty()) {
      MDNode *likely = MDBuilder(kernel.getContext()).createLikelyBranchWeights();
      BasicBlock *untested = builder.GetInsertBlock(), *tested = nullptr, *join = nullptr;
      if (rowHolds) {
        tested = newLastBlock("test"), join = newBlock("tested");
        builder.CreateCondBr(rowHolds, join, tested, likely);
        builder.SetInsertPoint(tested);
      }
      // Wide gangs start at multiples of their width.
      Value *holds = assumptions.testGang(builder);
      holds = builder.CreateAnd(holds, builder.CreateIsNull(builder.CreateAnd(x, shape.width - 1)));
      Value *choices[] = {builder.CreateSelect(holds, step, one),
                          builder.CreateSelect(holds, left, one)};
      if (rowHolds)
        continueIn(join);
      for (const auto [value, choice] : zip_equal(std::array{&step, &left}, choices)) {
        cast<SelectInst>(choice)->setMetadata(LLVMContext::MD_prof, likely);
        PHINode *either = rowHolds ? counter(*value, untested) : nullptr;
        if (either)
          either->addIncoming(choice, tested);
        *value = either ? either : choice;
      }
    }
    identities[Primitive::ItemsLeft] = left;
    return step;
  }

  /// The inner loop runs along axis 0; the outer one over the rows, whichever axis they are on.
  void loopOnce() {
    Value *zero = builder.getInt64(0);
    BasicBlock *start = builder.GetInsertBlock();
    row = continueIn(newBlock("row"));
    PHINode *first = counter(zero, start), *y = counter(zero, start), *z = counter(zero, start);
    Value *rowHolds = assumptions.testRow(builder, first);

    BasicBlock *gang = continueIn(newBlock("gang"));
    PHINode *x = counter(zero, row);
    Value *step = identify(x, y, z, first, rowHolds);
    builder.CreateBr(body);

    builder.SetInsertPoint(next = newLastBlock("next.gang"));
    BasicBlock *nextRow = newLastBlock("next.row"), *done = newLastBlock("gangs.done");
    builder.CreateCondBr(builder.CreateICmpULT(advance(x, step), rowSize()), gang, nextRow);

    builder.SetInsertPoint(nextRow);
    advance(z, advanceWithin(y, builder.getInt64(1), sizes[1]));
    builder.CreateCondBr(builder.CreateICmpEQ(advance(first, rowSize()), itemCount), done, row);
    builder.SetInsertPoint(done);
  }

  /// Where the next gang starts: x, y, z and the first index of the row. It stays in memory, since
  /// only the first round needs it.
  using Cursor = std::array<AllocaInst *, 4>;

  /// Defines the ids of the gang at the cursor, and moves that on. Goes to `done` if there is none.
  void takeGang(const Cursor &cursor, BasicBlock *done) {
    Value *zero = builder.getInt64(0);
    const auto read = [&](unsigned i) { return builder.CreateLoad(zero->getType(), cursor[i]); };
    BasicBlock *fresh = newBlock("fresh");
    Value *first = read(3);
    builder.CreateCondBr(builder.CreateICmpEQ(first, itemCount), done, fresh);
    builder.SetInsertPoint(fresh);
    Value *x = read(0), *y = read(1), *z = read(2);
    Value *nextX = builder.CreateAdd(x, identify(x, y, z, first));
    Value *endsRow = builder.CreateICmpUGE(nextX, rowSize());
    Value *nextY = builder.CreateAdd(y, builder.CreateZExt(endsRow, y->getType()));
    Value *endsPlane = builder.CreateICmpEQ(nextY, sizes[1]);
    Value *moved[] = {builder.CreateSelect(endsRow, zero, nextX),
                      builder.CreateSelect(endsPlane, zero, nextY),
                      builder.CreateAdd(z, builder.CreateZExt(endsPlane, z->getType())),
                      builder.CreateAdd(first, builder.CreateSelect(endsRow, rowSize(), zero))};
    for (const auto [value, variable] : zip_equal(moved, cursor))
      builder.CreateStore(value, variable);
  }

  /// Leads from the sync point to the next gang, and returns where this one will resume.
  BasicBlock *cut(CallInst &point) {
    Instruction *jump = point.getParent()->getTerminator();
    BasicBlock *rest = jump->getSuccessor(0);
    jump->setSuccessor(0, next);
    return rest;
  }

  /// A program may use memory with another type, or through another `restrict` pointer, after a
  /// sync point. So LLVM must move no access from one round to another, which costs no instruction.
  BasicBlock *startRound() {
    BasicBlock *round = continueIn(newBlock("round"));
    builder.CreateFence(AtomicOrdering::AcquireRelease, SyncScope::SingleThread);
    return round;
  }

  AllocaInst *newVariable(Value *value) {
    AllocaInst *variable =
        IRBuilder<>(&kernel.getEntryBlock().front()).CreateAlloca(value->getType());
    builder.CreateStore(value, variable);
    return variable;
  }
  AllocaInst *newRegister(Value *value) { return registers.emplace_back(newVariable(value)); }
  Value *takeFlag(AllocaInst *flag) {
    Value *value = builder.CreateLoad(builder.getInt1Ty(), flag);
    builder.CreateStore(builder.getFalse(), flag);
    return value;
  }

  // The first round finds the gangs, and gives each a frame. Later ones only walk the frames, which
  // hold the ids too. The pauses are the first points, then come the barriers and the end. While
  // any gang is at a pause, those at barriers stay there.
  void loopInRounds() {
    const auto firstBarrier = partition(points, [](CallInst *point) { return isPause(*point); });
    ConstantInt *pauses = builder.getInt32(firstBarrier - points.begin());
    ConstantInt *end = builder.getInt32(points.size());
    Value *zero = builder.getInt64(0), *one = builder.getInt64(1);
    AllocaInst *anyStopped = newRegister(builder.getFalse());
    AllocaInst *anyPaused = newRegister(builder.getFalse()), *started = newRegister(zero);
    Cursor cursor;
    std::generate(cursor.begin(), cursor.end(), [&] { return newVariable(zero); });
    BasicBlock *round = startRound();
    Value *holdsBarriers = takeFlag(anyPaused);
    builder.CreateStore(holdsBarriers, anyStopped);

    BasicBlock *gang = continueIn(newBlock("gang")), *again = newBlock("again");
    BasicBlock *beyond = newBlock("beyond");
    next = newLastBlock("next.gang");
    BasicBlock *roundDone = newLastBlock("gangs.done"), *done = newLastBlock("rounds.done");
    PHINode *number = counter(zero, round);
    storage.selectFrame(builder, number);
    Value *place = storage.addToFrame(builder, end->getType());
    builder.CreateCondBr(
        builder.CreateICmpULT(number, builder.CreateLoad(zero->getType(), started)), again, beyond);

    builder.SetInsertPoint(beyond);
    takeGang(cursor, roundDone);
    builder.CreateStore(builder.CreateAdd(number, one), started);
    builder.CreateBr(body);

    builder.SetInsertPoint(again);
    Value *at = builder.CreateLoad(end->getType(), place);
    if (!pauses->isZero())
      at = builder.CreateSelect(builder.CreateAnd(holdsBarriers, builder.CreateICmpUGE(at, pauses)),
                                end, at);
    SwitchInst *resumption = builder.CreateSwitch(at, next);
    for (const auto [position, point] : enumerate(points)) {
      resumption->addCase(builder.getInt32(position), cut(*point));
      IRBuilder<> stop(point);
      stop.CreateStore(stop.getInt32(position), place);
      stop.CreateStore(stop.getTrue(), anyStopped);
      if (isPause(*point))
        stop.CreateStore(stop.getTrue(), anyPaused);
    }
    for (ReturnInst *exit : returns)
      IRBuilder<>(exit).CreateStore(end, place);

    builder.SetInsertPoint(next);
    advance(number, one);
    builder.CreateBr(gang);
    builder.SetInsertPoint(roundDone);
    builder.CreateCondBr(takeFlag(anyStopped), round, done);
    builder.SetInsertPoint(done);
  }

  /// One loop over the range of an `abi::CpuSchedule`. `enter` ends the block in which a turn
  /// starts.
  void loopOverRange(Value *range, function_ref<void(Value *index)> enter) {
    const auto bound = [&](size_t offset) {
      Value *field = builder.CreateInBoundsPtrAdd(range, builder.getInt64(offset));
      return builder.CreateZExt(builder.CreateLoad(builder.getInt32Ty(), field),
                                builder.getInt64Ty());
    };
    Value *begin = bound(offsetof(abi::CpuSchedule, begin));
    Value *end = bound(offsetof(abi::CpuSchedule, end));
    Value *row = builder.CreateUDiv(begin, sizes[0]), *firstX = builder.CreateURem(begin, sizes[0]);
    Value *firstY = builder.CreateURem(row, sizes[1]), *firstZ = builder.CreateUDiv(row, sizes[1]);
    BasicBlock *start = builder.GetInsertBlock(), *item = continueIn(newBlock("item"));
    PHINode *x = counter(firstX, start), *y = counter(firstY, start), *z = counter(firstZ, start);
    PHINode *index = counter(begin, start);
    identities = {
        {Primitive::X, x}, {Primitive::Y, y}, {Primitive::Z, z}, {Primitive::Index, index}};
    next = newLastBlock("next.item");
    enter(index);

    builder.SetInsertPoint(next);
    BasicBlock *done = newLastBlock("items.done");
    Value *one = builder.getInt64(1);
    advance(z, advanceWithin(y, advanceWithin(x, one, sizes[0]), sizes[1]));
    builder.CreateCondBr(builder.CreateICmpEQ(advance(index, one), end), done, item);
    builder.SetInsertPoint(done);
  }

  /// In each round, the work-items that are at the earliest point go on to their next one.
  void schedule(const ItemStates &states) {
    const bool mayYield = any_of(make_pointee_range(points), isYield);
    Value *progress = states.start(builder, itemCount, mayYield ? subGroupSizeOf(kernel) : 0);
    BasicBlock *round = startRound(), *items = newBlock("items"),
               *done = newLastBlock("rounds.done");
    Value *at = states.nextRound(builder, progress);
    builder.CreateCondBr(builder.CreateICmpEQ(at, states.point(abi::CpuNoPoint)), done, items);

    builder.SetInsertPoint(items);
    loopOverRange(progress, [&](Value *index) {
      storage.selectFrame(builder, index);
      BasicBlock *turn = newBlock("turn");
      Value *isActive = builder.CreateLoad(
          builder.getInt8Ty(), builder.CreateInBoundsPtrAdd(states.activeItems(), index));
      builder.CreateCondBr(builder.CreateIsNotNull(isActive), turn, next);
      builder.SetInsertPoint(turn);
      SwitchInst *resumption = builder.CreateSwitch(at, body);
      for (const auto [position, point] : enumerate(points)) {
        resumption->addCase(states.point(position + 1), cut(*point));
        states.stopAt(*point, index, states.point(position + 1));
      }
      for (ReturnInst *exit : returns)
        states.finishAt(*exit, index);
    });
    builder.CreateBr(round);
    builder.SetInsertPoint(done);
  }

  Function &kernel;
  const GangShape shape;
  const AssumptionTests assumptions;
  ItemStorage storage;
  IRBuilder<> builder;
  /// Where a gang's code starts, and where its turn ends.
  BasicBlock *body, *next = nullptr;
  BasicBlock *row = nullptr;
  std::vector<CallInst *> points;
  std::vector<ReturnInst *> returns;
  /// Variables that become phis.
  std::vector<AllocaInst *> registers;
  Value *sizes[2] = {}, *itemCount = nullptr;
  std::map<Primitive, Value *> identities;
};

uint64_t sizeOfVariables(const Function &kernel) {
  uint64_t size = 0;
  for (const Instruction &instruction : kernel.getEntryBlock())
    if (const auto *variable = dyn_cast<AllocaInst>(&instruction))
      size += *variable->getAllocationSize(kernel.getDataLayout());
  return size;
}

} // namespace

Error buildWorkItemLoops(Function &kernel, bool optimize) {
  addPrologue(kernel);
  recordNeed(kernel, Need::PrivateMemory, sizeOfVariables(kernel) / gangShapeOf(kernel).width);
  if (optimize) {
    hoistInvariants(kernel.getEntryBlock());
    if (any_of(instructions(kernel), isSyncPoint))
      closeLoops(kernel);
  }
  return LoopBuilder(kernel).run();
}

} // namespace dpcxx::cpu
