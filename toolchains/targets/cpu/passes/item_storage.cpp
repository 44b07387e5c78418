#include "toolchains/targets/cpu/passes/item_storage.hpp"

#include "runtime/abi/cpu_kernel.hpp"
#include "toolchains/targets/cpu/passes/primitives.hpp"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace dpcxx::cpu {

/// The block that needs the value: for a phi, the one that it comes from.
static BasicBlock *blockOf(const Use &use) {
  auto *user = cast<Instruction>(use.getUser());
  auto *phi = dyn_cast<PHINode>(user);
  return phi ? phi->getIncomingBlock(use) : user->getParent();
}

static IRBuilder<> builderAtStart(BasicBlock *block) {
  BasicBlock::iterator position = block->getFirstInsertionPt();
  return IRBuilder<>(block, position);
}

Value *ItemStorage::addressAt(uint64_t offset) {
  IRBuilder<> builder(kernel.getEntryBlock().getTerminator());
  if (!base)
    base = loadGroupField(kernel, builder.getPtrTy(), offsetof(abi::CpuWorkGroup, itemStorage));
  return builder.CreateInBoundsPtrAdd(base, builder.getInt64(offset));
}

Value *ItemStorage::addArray(Type *element) {
  // A shuffle may read up to a sub-group beyond either end. The padding also keeps the arrays from
  // competing for the same cache sets.
  constexpr uint64_t Length = abi::CpuMaxWorkGroupSize + 80, Lead = 64 * sizeof(uint32_t);
  const DataLayout &layout = kernel.getDataLayout();
  const uint64_t offset =
      alignTo(std::max(arraysEnd, Lead), std::max(Align(64), layout.getABITypeAlign(element)));
  arraysEnd = offset + layout.getTypeAllocSize(element) * Length;
  return addressAt(offset);
}

void ItemStorage::addToFrames(AllocaInst &variable) {
  const uint64_t offset = alignTo(frameEnd, variable.getAlign());
  frameEnd = offset + std::max<uint64_t>(*variable.getAllocationSize(kernel.getDataLayout()), 1);
  frameAlignment = std::max(frameAlignment, variable.getAlign());

  for (DbgVariableRecord *declaration : findDVRDeclares(&variable)) {
    if (!frameVariable)
      frameVariable = builderAtStart(&kernel.getEntryBlock()).CreateAlloca(variable.getType());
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
    Value *&address = addresses[blockOf(use)];
    if (!address) {
      IRBuilder<> builder = builderAtStart(blockOf(use));
      address = builder.CreateInBoundsPtrAdd(callPrimitive(builder, Primitive::Frame),
                                             builder.getInt64(offset));
    }
    use.set(address);
  }
  variable.eraseFromParent();
}

Value *ItemStorage::selectFrame(IRBuilderBase &builder, Value *index) {
  if (frameEnd == 0)
    return nullptr;
  Value *frame =
      builder.CreateInBoundsPtrAdd(alignInBlock(builder, addressAt(framesOffset()), frameAlignment),
                                   builder.CreateNUWMul(index, builder.getInt64(frameSize())));
  if (frameVariable)
    builder.CreateStore(frame, frameVariable);
  return frame;
}

uint64_t ItemStorage::size() const {
  return framesOffset() + roomToAlign(frameAlignment) + frameSize() * abi::CpuMaxWorkGroupSize;
}

namespace {

/// One array of the item storage, which values share if no node finds two of them live.
struct Slot {
  BitVector liveAt;
  Slot *mergedInto = nullptr;
  Value *array = nullptr;
};

class LiveValueKeeper {
public:
  LiveValueKeeper(Function &kernel, RegionPlan &plan, ItemStorage &storage)
      : kernel(kernel), plan(plan), storage(storage), flow(kernel) {
    for (BasicBlock *node : plan.nodes)
      cuts.try_emplace(node, cuts.size());
    for (const Region &region : plan.regions) {
      for (CallInst *syncPoint : region.syncPoints)
        cuts.try_emplace(syncPoint->getParent(), cuts.size());
      for (BasicBlock *block : region.blocks)
        regions[block] = &region;
    }
  }

  void run() {
    if (cuts.size() == 2)
      return;
    moveVariables();
    for (Instruction *value : liveValues())
      if (unsigned budget = RecomputeBudget; isCheap(value, budget))
        recompute(*value);
    // Dead computations would keep their operands alive.
    for (BasicBlock &block : drop_begin(kernel))
      for (Instruction &instruction : make_early_inc_range(reverse(block)))
        if (instruction.use_empty() && isArithmetic(instruction)) {
          plan.uniformity.forget(&instruction);
          instruction.eraseFromParent();
        }
    for (Instruction *value : liveValues())
      if (needsVariable(*value))
        storage.addToFrames(*DemoteRegToStack(*value));
    assignSlots();
    for (const Region &region : plan.regions)
      storeAtExit(region);
    for (auto &[value, slot] : slots)
      loadAtUses(*value);
    for (auto &[value, slot] : slots)
      if (isNodePhi(*value))
        value->dropAllReferences();
    for (auto &[value, slot] : slots)
      if (isNodePhi(*value))
        value->eraseFromParent();
  }

private:
  static constexpr unsigned RecomputeBudget = 24;

  bool isNodePhi(Instruction &value) const {
    return isa<PHINode>(value) && plan.nodes.contains(value.getParent());
  }

  /// The nodes and sync points that the value outlives.
  BitVector cutsCrossedBy(Instruction &value) const {
    BitVector crossed(cuts.size());
    SmallPtrSet<BasicBlock *, 16> seen = {value.getParent()};
    SmallVector<BasicBlock *> pending(map_range(value.uses(), blockOf));
    if (isNodePhi(value))
      crossed.set(cuts.at(value.getParent()));
    while (!pending.empty()) {
      BasicBlock *block = pending.pop_back_val();
      if (!seen.insert(block).second)
        continue;
      if (const auto cut = cuts.find(block); cut != cuts.end())
        crossed.set(cut->second);
      append_range(pending, predecessors(block));
    }
    return crossed;
  }

  bool leavesItsRegion(Instruction &value) const {
    const Region *region = regions.lookup(value.getParent());
    if (!region || !value.isUsedOutsideOfBlock(value.getParent()))
      return false;
    bool needsSearch = region->isScheduled();
    for (const Use &use : value.uses()) {
      const Region *user = regions.lookup(blockOf(use));
      if (user && user != region)
        return true;
      needsSearch |= !user;
    }
    return needsSearch && cutsCrossedBy(value).any();
  }

  std::vector<Instruction *> liveValues() const {
    std::vector<Instruction *> values;
    for (Instruction &value : instructions(kernel))
      if (!isa<AllocaInst>(value) && !plan.uniformity.isUniform(&value) &&
          (isNodePhi(value) || leavesItsRegion(value)))
        values.push_back(&value);
    return values;
  }

  bool outlivesCut(AllocaInst &variable) const {
    SmallVector<Instruction *> pending;
    SmallPtrSet<Instruction *, 4> ends;
    for (User *user : variable.users())
      if (auto *marker = dyn_cast<LifetimeIntrinsic>(user)) {
        if (marker->getIntrinsicID() == Intrinsic::lifetime_start)
          pending.push_back(marker);
        else
          ends.insert(marker);
      }
    if (pending.empty())
      return true;
    SmallPtrSet<BasicBlock *, 16> seen;
    while (!pending.empty()) {
      Instruction *from = pending.pop_back_val();
      BasicBlock *block = from->getParent();
      if (cuts.contains(block) && !isa<ReturnInst>(from))
        return true;
      if (none_of(ends, [&](Instruction *end) {
            return end->getParent() == block && !end->comesBefore(from);
          }))
        for (BasicBlock *next : successors(block))
          if (seen.insert(next).second)
            pending.push_back(&next->front());
    }
    return false;
  }

  void moveVariables() {
    std::vector<AllocaInst *> variables;
    for (Instruction &instruction : kernel.getEntryBlock())
      if (auto *variable = dyn_cast<AllocaInst>(&instruction); variable && outlivesCut(*variable))
        variables.push_back(variable);
    for (AllocaInst *variable : variables)
      storage.addToFrames(*variable);
  }

  static bool isArithmetic(const Instruction &value) {
    return isa<CastInst, GetElementPtrInst, ICmpInst, SelectInst, BinaryOperator, MinMaxIntrinsic>(
               value) &&
           value.getType()->isIntOrPtrTy() &&
           (!value.isIntDivRem() || isa<Constant>(value.getOperand(1)));
  }

  // Addresses that are computed from the ids where they are used become vector accesses, whereas
  // stored ones become gathers.
  bool isCheap(Value *value, unsigned &budget) const {
    if (plan.uniformity.isUniform(value) || isIdentity(*value))
      return true;
    auto &instruction = *cast<Instruction>(value);
    if (!isArithmetic(instruction) || budget == 0)
      return false;
    --budget;
    return all_of(instruction.operands(), [&](Value *operand) { return isCheap(operand, budget); });
  }

  Value *copyTree(Value *value, IRBuilderBase &builder, DenseMap<Value *, Value *> &copies) const {
    if (plan.uniformity.isUniform(value))
      return value;
    if (Value *known = copies.lookup(value))
      return known;
    Instruction *copy = cast<Instruction>(value)->clone();
    for (Use &operand : copy->operands())
      operand.set(copyTree(operand, builder, copies));
    copy->setDebugLoc({});
    return copies[value] = builder.Insert(copy);
  }

  void recompute(Instruction &value) {
    DenseMap<BasicBlock *, DenseMap<Value *, Value *>> copies;
    for (Use *use : to_vector(make_pointer_range(value.uses())))
      if (BasicBlock *block = blockOf(*use); block != value.getParent()) {
        IRBuilder<> builder = builderAtStart(block);
        use->set(copyTree(&value, builder, copies[block]));
      }
  }

  /// Slots are written where regions end, which is too late for a sync point inside the region, and
  /// for a dead end that several regions share.
  bool needsVariable(Instruction &value) const {
    if (isNodePhi(value))
      return false;
    const Region *region = regions.lookup(value.getParent());
    return !region || region->isScheduled() ||
           any_of(value.uses(), [&](const Use &use) { return flow.isDeadEnd(blockOf(use)); });
  }

  Slot *slotOf(Value *value) {
    auto *found = slots.find(dyn_cast<Instruction>(value));
    Slot *slot = found == slots.end() ? nullptr : &found->second;
    while (slot && slot->mergedInto)
      slot = slot->mergedInto;
    return slot;
  }

  void assignSlots() {
    for (Instruction *value : liveValues())
      slots[value].liveAt = cutsCrossedBy(*value);
    for (auto &[value, own] : reverse(slots))
      if (isNodePhi(*value))
        for (Value *incoming : value->operands()) {
          Slot *slot = slotOf(value), *other = slotOf(incoming);
          if (other && !slot->liveAt.anyCommon(other->liveAt)) {
            slot->liveAt |= other->liveAt;
            other->mergedInto = slot;
          }
        }
  }

  /// The vectoriser takes no arrays of `i1`.
  static Type *storedType(Value &value) {
    Type *type = value.getType();
    return type->isIntegerTy(1) ? Type::getInt8Ty(type->getContext()) : type;
  }

  Value *elementFor(Value &value, IRBuilderBase &builder) {
    Slot *slot = slotOf(&value);
    if (!slot->array)
      slot->array = storage.addArray(storedType(value));
    return builder.CreateInBoundsGEP(storedType(value), slot->array,
                                     callPrimitive(builder, Primitive::Index));
  }

  bool isDefinedIn(Value *value, const Region &region) const {
    return regions.lookup(cast<Instruction>(value)->getParent()) == &region;
  }

  void storeAtExit(const Region &region) {
    IRBuilder<> builder(region.exit->getTerminator());
    const auto store = [&](Value *value, Value &owner) {
      builder.CreateStore(builder.CreateZExt(value, storedType(owner)), elementFor(owner, builder));
    };
    for (BasicBlock *block : region.blocks)
      for (Instruction &value : *block)
        if (slotOf(&value))
          store(&value, value);
    for (PHINode &phi : region.exit->getSingleSuccessor()->phis()) {
      Value *incoming = phi.getIncomingValueForBlock(region.exit);
      if (slotOf(&phi) && slotOf(&phi) != slotOf(incoming) && !isa<UndefValue>(incoming))
        store(incoming, phi);
    }
  }

  void loadAtUses(Instruction &value) {
    DenseMap<BasicBlock *, Value *> loads;
    for (Use &use : make_early_inc_range(value.uses())) {
      const Region *region = regions.lookup(blockOf(use));
      if (isNodePhi(*cast<Instruction>(use.getUser())) || (region && isDefinedIn(&value, *region)))
        continue;
      BasicBlock *block = region && !region->isScheduled() ? region->entry : blockOf(use);
      Value *&load = loads[block];
      if (!load) {
        IRBuilder<> builder = builderAtStart(block);
        load = builder.CreateLoad(storedType(value), elementFor(value, builder));
        load = builder.CreateTrunc(load, value.getType());
      }
      use.set(load);
    }
  }

  Function &kernel;
  RegionPlan &plan;
  ItemStorage &storage;
  const ControlFlow flow;
  /// Numbers the nodes and the sync points' blocks.
  DenseMap<const BasicBlock *, unsigned> cuts;
  DenseMap<const BasicBlock *, const Region *> regions;
  MapVector<Instruction *, Slot> slots;
};

} // namespace

void keepLiveValues(Function &kernel, RegionPlan &plan, ItemStorage &storage) {
  LiveValueKeeper(kernel, plan, storage).run();
}

} // namespace dpcxx::cpu
