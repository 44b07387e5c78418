#include "toolchains/targets/cpu/passes/item_storage.hpp"

#include "runtime/abi/cpu_kernel.hpp"
#include "toolchains/targets/cpu/passes/primitives.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace dpcxx::cpu {

static constexpr StringLiteral Scratch = "dpcxx.scratch";

void markAsScratch(AllocaInst &variable) {
  variable.setMetadata(Scratch, MDNode::get(variable.getContext(), {}));
}

/// Where a value must be ready for this use: for a phi, at the end of the block that it comes from.
static Instruction *placeOf(const Use &use) {
  auto *user = cast<Instruction>(use.getUser());
  auto *phi = dyn_cast<PHINode>(user);
  return phi ? phi->getIncomingBlock(use)->getTerminator() : user;
}

Value *ItemStorage::addressAt(uint64_t offset) {
  IRBuilder<> builder(kernel.getEntryBlock().getTerminator());
  if (!base)
    base = loadGroupField(kernel, builder.getPtrTy(), offsetof(abi::CpuWorkGroup, itemStorage));
  return builder.CreateInBoundsPtrAdd(base, builder.getInt64(offset));
}

Value *ItemStorage::addArray(Type *element) {
  // The last sub-group is read as a whole. The padding also spreads the arrays over the cache.
  constexpr uint64_t Length = abi::CpuMaxWorkGroupSize + abi::CpuMaxSubGroupSize;
  const uint64_t offset = arraysEnd;
  arraysEnd += kernel.getDataLayout().getTypeAllocSize(element) * Length;
  return addressAt(offset);
}

static bool outlivesSyncPoint(AllocaInst &variable) {
  SmallVector<Instruction *> pending;
  DenseMap<BasicBlock *, SmallVector<Instruction *, 1>> ends;
  for (User *user : variable.users())
    if (auto *marker = dyn_cast<LifetimeIntrinsic>(user)) {
      if (marker->getIntrinsicID() == Intrinsic::lifetime_start)
        pending.push_back(marker);
      else
        ends[marker->getParent()].push_back(marker);
    }
  if (pending.empty())
    return !variable.hasMetadata(Scratch);
  SmallPtrSet<BasicBlock *, 16> seen;
  while (!pending.empty()) {
    Instruction *from = pending.pop_back_val();
    BasicBlock *block = from->getParent();
    if (any_of(ends.lookup(block), [&](Instruction *end) { return !end->comesBefore(from); }))
      continue;
    if (const Instruction *last = block->back().getPrevNode(); last && isSyncPoint(*last))
      return true;
    for (BasicBlock *next : successors(block))
      if (seen.insert(next).second)
        pending.push_back(&next->front());
  }
  return false;
}

void ItemStorage::findLiveVariables() {
  for (Instruction &instruction : kernel.getEntryBlock())
    if (auto *variable = dyn_cast<AllocaInst>(&instruction);
        variable && outlivesSyncPoint(*variable))
      liveVariables.push_back(variable);
}

void ItemStorage::selectFrame(IRBuilderBase &builder, Value *number) {
  frameNumber = number;
  frame = builder.Insert(new FreezeInst(PoisonValue::get(builder.getPtrTy())));
}

uint64_t ItemStorage::allocate(uint64_t size, Align alignment) {
  const uint64_t offset = alignTo(frameEnd, alignment);
  frameEnd = offset + std::max<uint64_t>(size, 1);
  frameAlignment = std::max(frameAlignment, alignment);
  return offset;
}

static Align alignmentInFrame(Type *type, const DataLayout &layout) {
  return std::min(layout.getABITypeAlign(type), Align(64));
}

Value *ItemStorage::addToFrame(IRBuilderBase &builder, Type *type) {
  const DataLayout &layout = kernel.getDataLayout();
  const uint64_t offset = allocate(layout.getTypeAllocSize(type), alignmentInFrame(type, layout));
  return builder.CreateInBoundsPtrAdd(frame, builder.getInt64(offset));
}

void ItemStorage::moveToFrame(AllocaInst &variable) {
  const uint64_t offset =
      allocate(*variable.getAllocationSize(kernel.getDataLayout()), variable.getAlign());
  for (DbgVariableRecord *declaration : findDVRDeclares(&variable)) {
    if (!frameVariable)
      frameVariable = IRBuilder<>(&kernel.getEntryBlock().front()).CreateAlloca(variable.getType());
    declaration->replaceVariableLocationOp(&variable, frameVariable);
    declaration->setExpression(DIExpression::prepend(
        declaration->getExpression(), DIExpression::DerefBefore, static_cast<int64_t>(offset)));
  }
  DenseMap<BasicBlock *, Value *> addresses;
  for (Use &use : make_early_inc_range(variable.uses())) {
    if (auto *marker = dyn_cast<LifetimeIntrinsic>(use.getUser())) {
      marker->eraseFromParent();
      continue;
    }
    BasicBlock *block = placeOf(use)->getParent();
    Value *&address = addresses[block];
    if (!address) {
      IRBuilder<> builder(block, block->getFirstInsertionPt());
      address = builder.CreateInBoundsPtrAdd(frame, builder.getInt64(offset));
    }
    use.set(address);
  }
  variable.eraseFromParent();
}

// A gang resumes through a branch that any other gang has passed meanwhile. So if a definition
// still dominates a use, no sync point lies between them. Otherwise the use reads what the
// definition has written last, which is the meaning of SSA form.
void ItemStorage::keepValues() {
  const DominatorTree dominators(kernel);
  const LoopInfo loops(dominators);
  std::vector<Use *> uses, phiUses;
  for (Instruction &user : instructions(kernel))
    for (Use &use : user.operands())
      if (isa<Instruction>(use) && !dominators.dominates(use.get(), use))
        (isa<PHINode>(user) ? phiUses : uses).push_back(&use);

  // A loop that has no sync point, and does not define the value, reads it once. These reads and
  // those for phis end their blocks, so the others cannot share them.
  const DataLayout &layout = kernel.getDataLayout();
  DenseMap<Value *, uint64_t> offsets;
  DenseMap<std::tuple<Value *, BasicBlock *, int>, Value *> reads;
  for (Use *use : concat<Use *>(uses, phiUses)) {
    auto *value = cast<Instruction>(use->get());
    Type *type = value->getType();
    const Align alignment = alignmentInFrame(type, layout);
    const auto [slot, isNew] = offsets.try_emplace(value);
    const auto address = [&](IRBuilderBase &builder) {
      return builder.CreateInBoundsPtrAdd(frame, builder.getInt64(slot->second));
    };
    if (isNew) {
      slot->second = allocate(layout.getTypeStoreSize(type), alignment);
      IRBuilder<> builder(value->getParent(), *value->getInsertionPointAfterDef());
      builder.CreateAlignedStore(value, address(builder), alignment);
    }
    Instruction *place = placeOf(*use);
    for (const Loop *loop = loops.getLoopFor(place->getParent());
         loop && !loop->contains(frame) && !loop->contains(value) && loop->getLoopPreheader();
         loop = loop->getParentLoop())
      place = loop->getLoopPreheader()->getTerminator();
    Value *&read = reads[{value, place->getParent(), place->isTerminator()}];
    if (!read) {
      IRBuilder<> builder(place);
      read = builder.CreateAlignedLoad(type, address(builder), alignment);
    }
    use->set(read);
  }
}

void ItemStorage::finish() {
  if (!frame)
    return;
  keepValues();
  for (AllocaInst *variable : liveVariables)
    moveToFrame(*variable);
  IRBuilder<> builder(frame);
  Value *first = alignInBlock(builder, addressAt(framesOffset()), frameAlignment);
  Value *address = builder.CreateInBoundsPtrAdd(
      first, builder.CreateNUWMul(frameNumber, builder.getInt64(frameSize())));
  if (frameVariable)
    builder.CreateStore(address, frameVariable);
  frame->replaceAllUsesWith(address);
  frame->eraseFromParent();
}

uint64_t ItemStorage::size() const {
  // Each row has a gang of its own, however short it is. A round ends at the frame after the last.
  return framesOffset() + roomToAlign(frameAlignment) +
         frameSize() * (abi::CpuMaxWorkGroupSize + 1);
}

} // namespace dpcxx::cpu
