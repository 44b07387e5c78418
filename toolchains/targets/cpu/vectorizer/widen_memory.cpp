// Loads and stores. The shape of the address picks the instruction, and an address that is only
// likely affine gets a gather or scatter beside it. Masked accesses are slower than plain
// ones, much so from main memory, so a gang that has no idle lane takes a branch around them.
//
// Idle lanes touch only memory that no other thread has: private arrays, and local memory, which
// has a margin on both sides. There they read anything, and write back what they have read.
#include "toolchains/targets/cpu/vectorizer/widen.hpp"

#include "toolchains/targets/cpu/passes/primitives.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/Operator.h>

using namespace llvm;

namespace dpcxx::cpu {
namespace {

/// The size of what is accessed, or 0 if vectors of it have no load or store.
int64_t elementSizeOf(const Instruction &access) {
  Type *type = getLoadStoreType(&access);
  const uint64_t bits = access.getDataLayout().getTypeSizeInBits(type);
  const bool isScalar = type->isIntOrPtrTy() || type->isFloatingPointTy();
  return isScalar && !access.isAtomic() && is_contained({8U, 16U, 32U, 64U}, bits) ? bits / 8 : 0;
}

bool canMask(int64_t size, const VectorUnit &unit) {
  return size >= 4 ? unit.hasMaskedAccess : unit.hasMaskRegisters;
}

Widening irregularWideningOf(const Instruction &access, const VectorUnit &unit) {
  if (elementSizeOf(access) < 4)
    return Widening::LaneByLane;
  if (isa<LoadInst>(access))
    return unit.hasGather ? Widening::Gather : Widening::LaneByLane;
  return unit.hasMaskRegisters ? Widening::Scatter : Widening::LaneByLane;
}

/// What an address adds to the object that it starts from.
struct Offset {
  Value *root;
  SmallMapVector<Value *, APInt, 4> terms;
  APInt constant{64, 0};

  /// Stops at the first pointer that `isRoot` accepts.
  Offset(Value *address, const DataLayout &layout, function_ref<bool(Value *)> isRoot)
      : root(address) {
    constexpr unsigned Deepest = 8;
    for (unsigned depth = 0; depth < Deepest && isa<GEPOperator>(root) && !isRoot(root); ++depth) {
      auto *step = cast<GEPOperator>(root);
      step->collectOffset(layout, 64, terms, constant);
      root = step->getPointerOperand();
    }
  }
};

class Access {
public:
  Access(Gang &gang, const AccessGroup &members)
      : gang(gang), builder(gang.builder), members(members), isLoad(isa<LoadInst>(members[0])),
        leader(isLoad ? *members.front() : *members.back()),
        address(getLoadStorePointerOperand(&leader)), type(getLoadStoreType(&leader)),
        size(elementSizeOf(leader)), stride(gang.shapeOf(address).stride) {
    for (Instruction *member : members)
      alignment = std::min(alignment, getLoadStoreAlignment(member));
    alignment = commonAlignment(alignment, size);
  }

  void widen() {
    if (size == 0)
      return gang.define(leader, {.vectors = gang.replicate(leader)});
    if (!isLoad)
      for (Instruction *member : members)
        stored.push_back(gang.vectorOf(member->getOperand(0)));
    const Leaves results = access();
    if (leader.isVolatile())
      builder.CreateFence(AtomicOrdering::AcquireRelease, SyncScope::SingleThread);
    for (const auto [member, result] : zip(members, results)) {
      Gang::Forms forms = {.vectors = {result}};
      if (gang.shapeOf(member).isAffine()) {
        forms.base = builder.CreateExtractElement(result, uint64_t(0));
        forms.condition = gang.conditionOf(address);
      }
      gang.define(*member, std::move(forms));
    }
  }

private:
  Leaves access() {
    if (AllocaInst *variable = gang.divergence.interleavedVariableOf(leader))
      return accessInterleaved(*variable);
    const Widening kind = wideningOfAccess(leader, gang.divergence, gang.unit);
    if (kind != Widening::Contiguous && kind != Widening::Strided)
      return accessIrregular(findAddresses());
    const auto ifAffine = [&](Value *also, function_ref<Leaves()> usual,
                              function_ref<Leaves()> otherwise) {
      return gang.choose(gang.both(gang.conditionOf(address), also), usual, otherwise);
    };
    const auto irregular = [&] { return accessIrregular(findAddresses()); };
    if (stride == 0)
      return ifAffine(builder.getTrue(), [&] { return accessOneElement(); }, irregular);
    if (isInLocalMemory(address))
      return ifAffine(builder.getTrue(), [&] { return accessRegular(Idle::Harmless); }, irregular);
    const auto masked = [&] {
      return canMask(size, gang.unit)
                 ? ifAffine(
                       builder.getTrue(), [&] { return accessRegular(Idle::Masked); }, irregular)
                 : irregular();
    };
    if (std::abs(stride) != size * std::ssize(members) ||
        (gang.savesBranches && canMask(size, gang.unit)))
      return masked();
    return ifAffine(gang.isFull(), [&] { return accessRegular(Idle::None); }, masked);
  }

  /// What is known of the idle lanes, and of the gaps between lanes.
  enum class Idle { None, Harmless, Masked };

  Value *load(Type *vector, Value *start, Value *mask, Idle idle) {
    if (idle == Idle::Masked)
      return builder.CreateMaskedLoad(vector, start, alignment, mask);
    return builder.CreateAlignedLoad(vector, start, alignment);
  }

  void store(Value *vector, Value *start, Value *mask, Idle idle) {
    if (const auto *known = dyn_cast<Constant>(mask); known && known->isAllOnesValue())
      idle = Idle::None;
    if (idle == Idle::Masked || (idle == Idle::Harmless && gang.unit.hasMaskRegisters)) {
      builder.CreateMaskedStore(vector, start, alignment, mask);
      return;
    }
    // The `freeze` keeps the code generator from making a masked store of this after all.
    if (idle == Idle::Harmless)
      vector = builder.CreateSelect(
          mask, vector, builder.CreateFreeze(load(vector->getType(), start, mask, idle)));
    builder.CreateAlignedStore(vector, start, alignment);
  }

  /// The highest lane's store wins, as it would in a scatter.
  Leaves accessOneElement() {
    Value *place = gang.baseOf(address);
    if (isLoad)
      return {gang.splat(builder.CreateAlignedLoad(type, place, alignment))};
    Value *value = leader.getOperand(0);
    if (gang.shapeOf(value).isUniform()) {
      value = gang.baseOf(value);
    } else {
      Value *above = builder.CreateBinaryIntrinsic(
          Intrinsic::ctlz, builder.CreateZExt(gang.bitsOf(gang.mask), builder.getInt64Ty()),
          builder.getTrue());
      value = builder.CreateExtractElement(stored[0], builder.CreateXor(above, 63));
    }
    builder.CreateAlignedStore(value, place, alignment);
    return {};
  }

  /// One access to all the elements from the lowest to the highest.
  Leaves accessRegular(Idle idle) {
    const auto offsetOf = [&](const Instruction *member) { return distanceTo(member); };
    const int64_t lowest = *min_element(map_range(members, offsetOf));
    const int width = gang.width, step = stride / size, count = width * std::abs(step);
    const int first = step < 0 ? (width - 1) * -step : 0;
    const auto positionsOf = [&](Instruction *member) {
      SmallVector<int, 64> positions;
      for (const int lane : seq(width))
        positions.push_back(first + lane * step + (offsetOf(member) - lowest) / size);
      return positions;
    };
    // For each element its lane, and its place among the stored values. Gaps get an idle lane.
    SmallVector<int, 64> lanes(count, width), sources(count, PoisonMaskElem);
    for (const auto [index, member] : enumerate(members))
      for (const auto [lane, position] : enumerate(positionsOf(member))) {
        lanes[position] = lane;
        sources[position] = index * width + lane;
      }
    const auto shuffle = [&](Value *vector, ArrayRef<int> positions) {
      return step == 1 ? vector : builder.CreateShuffleVector(vector, positions);
    };

    Value *start =
        builder.CreatePtrAdd(gang.baseOf(address), builder.getInt64(lowest - first * size));
    Value *mask = gang.mask;
    if (step != 1 && idle != Idle::None) {
      // Processors shuffle numbers, not booleans.
      Value *wide = builder.CreateSExt(mask, gang.vectorType(builder.getIntNTy(8 * size)));
      mask = builder.CreateIsNeg(
          builder.CreateShuffleVector(wide, Constant::getNullValue(wide->getType()), lanes));
    }
    assert((idle != Idle::None || !is_contained(lanes, width)) && "a gap needs a mask");
    if (!isLoad) {
      Value *all =
          shuffle(stored.size() == 1 ? stored[0] : concatenateVectors(builder, stored), sources);
      store(all, start, mask, idle);
      return {};
    }
    Value *all = load(FixedVectorType::get(type, count), start, mask, idle);
    return map_to_vector<2>(members,
                            [&](Instruction *member) { return shuffle(all, positionsOf(member)); });
  }

  /// A narrow form of an index, if that has the same value. Gathers take twice as many of them.
  Value *indicesOf(Value *index) {
    Type *narrow = gang.vectorType(builder.getInt32Ty());
    if (const auto *extension = dyn_cast<CastInst>(index);
        extension && extension->getSrcTy()->isIntegerTy(32) &&
        (isa<SExtInst>(index) || (isa<ZExtInst>(index) && extension->hasNonNeg())))
      return gang.vectorOf(extension->getOperand(0));
    const bool fits = ComputeMaxSignificantBits(index, leader.getDataLayout()) <= 32;
    return fits ? builder.CreateSExtOrTrunc(gang.vectorOf(index), narrow) : gang.vectorOf(index);
  }

  /// `base + indices * scale`. Without a base, the indices are the addresses.
  struct Addresses {
    Value *base, *indices;
    uint64_t scale = 1;
  };

  Value *add(Value *base, Value *indices, uint64_t scale) {
    return base ? builder.CreateGEP(ArrayType::get(builder.getInt8Ty(), scale), base, indices)
                : indices;
  }

  Addresses findAddresses() {
    const auto isUniform = [&](Value *value) { return gang.shapeOf(value).isUniform(); };
    if (gang.shapeOf(address).kind == Shape::Exact && isInt<24>(stride))
      return {gang.baseOf(address), gang.progression(builder.getInt32(0), stride)};
    const Offset offset(address, leader.getDataLayout(), isUniform);
    if (!isUniform(offset.root) ||
        count_if(make_first_range(offset.terms), std::not_fn(isUniform)) != 1)
      return {nullptr, gang.vectorOf(address)};
    Value *base = builder.CreatePtrAdd(gang.baseOf(offset.root), builder.getInt(offset.constant));
    for (const auto &[index, scale] : offset.terms)
      if (isUniform(index))
        base = add(base, gang.baseOf(index), scale.getZExtValue());
    const auto &[index, scale] =
        *find_if_not(offset.terms, [&](const auto &term) { return isUniform(term.first); });
    return {base, indicesOf(index), scale.getZExtValue()};
  }

  /// The address of a later load may not be computed yet, but it is near the leader's.
  int64_t distanceTo(const Instruction *member) const {
    const auto offsetOf = [](const Instruction *access) {
      int64_t offset = 0;
      GetPointerBaseWithConstantOffset(getLoadStorePointerOperand(access), offset,
                                       access->getDataLayout());
      return offset;
    };
    return offsetOf(member) - offsetOf(&leader);
  }

  Leaves accessIrregular(const Addresses &addresses) {
    const auto placeOf = [&](const Instruction *member, Value *indices) {
      Value *base = addresses.base;
      if (Value *&moved = base ? base : indices; member != &leader)
        moved = builder.CreatePtrAdd(moved, builder.getInt64(distanceTo(member)));
      return add(base, indices, addresses.scale);
    };
    Leaves results;
    if (irregularWideningOf(leader, gang.unit) != Widening::LaneByLane) {
      for (const auto [index, member] : enumerate(members)) {
        Value *places = placeOf(member, addresses.indices);
        if (isLoad)
          results.push_back(
              builder.CreateMaskedGather(gang.vectorType(type), places, alignment, gang.mask,
                                         Constant::getNullValue(gang.vectorType(type))));
        else
          builder.CreateMaskedScatter(stored[index], places, alignment, gang.mask);
      }
      return results;
    }
    Leaves inputs = stored;
    inputs.push_back(addresses.indices);
    return gang.forEachLane(inputs, [&](ArrayRef<Value *> own) {
      for (const auto [index, member] : enumerate(members)) {
        Value *place = placeOf(member, own.back());
        if (isLoad)
          results.push_back(builder.CreateAlignedLoad(type, place, alignment));
        else
          builder.CreateAlignedStore(own[index], place, alignment);
      }
      return results;
    });
  }

  /// The bytes from the start of the variable to the address: a scalar if that is uniform.
  Value *offsetIn(AllocaInst &variable, bool isUniform) {
    Type *number = builder.getInt32Ty();
    const auto spread = [&](Value *scalar) { return isUniform ? scalar : gang.splat(scalar); };
    const auto numberOf = [&](Value *value) {
      Value *form = isUniform ? gang.baseOf(value) : gang.vectorOf(value);
      Type *to = form->getType()->getWithNewType(number);
      return value->getType()->isPointerTy() ? builder.CreatePtrToInt(form, to)
                                             : builder.CreateSExtOrTrunc(form, to);
    };
    const Offset offset(address, leader.getDataLayout(), [](Value *) { return false; });
    Value *total = spread(builder.getInt(offset.constant.trunc(32)));
    const auto isKnown = [&](Value *value) { return !isUniform || gang.shapeOf(value).isAffine(); };
    if (!isKnown(offset.root) || !all_of(make_first_range(offset.terms), isKnown))
      return builder.CreateSub(numberOf(address), numberOf(&variable));
    if (offset.root != &variable)
      total =
          builder.CreateAdd(builder.CreateSub(numberOf(offset.root), numberOf(&variable)), total);
    for (const auto &[index, scale] : offset.terms)
      total = builder.CreateAdd(
          builder.CreateMul(numberOf(index), spread(builder.getInt(scale.trunc(32)))), total);
    return total;
  }

  Leaves accessInterleaved(AllocaInst &variable) {
    Value *block = gang.baseOf(&variable);
    const bool isUniform = gang.shapeOf(address).isUniform();
    Value *offset = builder.CreateShl(offsetIn(variable, isUniform), Log2_32(gang.width));
    if (!isUniform) {
      offset = builder.CreateAdd(offset, gang.progression(builder.getInt32(0), size));
      return accessIrregular({block, offset});
    }
    Value *place = builder.CreatePtrAdd(block, builder.CreateZExt(offset, builder.getInt64Ty()));
    if (isLoad)
      return {load(gang.vectorType(type), place, gang.mask, Idle::Harmless)};
    store(stored[0], place, gang.mask, Idle::Harmless);
    return {};
  }

  Gang &gang;
  IRBuilder<> &builder;
  const AccessGroup &members;
  const bool isLoad;
  /// The member in whose place all are done.
  Instruction &leader;
  Value *const address;
  Type *const type;
  const int64_t size, stride;
  Align alignment = Align(8);
  Leaves stored;
};

} // namespace

Widening wideningOfAccess(const Instruction &access, const Divergence &divergence,
                          const VectorUnit &unit) {
  constexpr int64_t WidestStep = 4;
  const Shape shape = divergence.shapeOf(getLoadStorePointerOperand(&access));
  const int64_t size = elementSizeOf(access);
  if (divergence.interleavedVariableOf(access))
    return shape.isUniform() ? Widening::Contiguous : irregularWideningOf(access, unit);
  if (size == 0 || !shape.isAffine() || shape.stride % size != 0)
    return irregularWideningOf(access, unit);
  const int64_t step = shape.stride / size;
  if (step >= -1 && step <= 1)
    return Widening::Contiguous;
  return canMask(size, unit) && step > 1 && step <= WidestStep ? Widening::Strided
                                                               : irregularWideningOf(access, unit);
}

// A load moves up to the first of its group, and a store down to the last. Neither passes anything
// that could notice.
DenseMap<Instruction *, AccessGroup> groupAccesses(const Gang &gang, BasicBlock &block) {
  struct Open {
    AccessGroup members;
    SmallVector<int64_t, 4> offsets;
  };
  // By the address without its constant part, the type, and the object that the constant leads to.
  using Key = std::tuple<const Value *, Type *, int64_t>;
  DenseMap<Instruction *, AccessGroup> groups;
  MapVector<Key, Open> open;
  bool areLoads = true;
  const auto close = [&] {
    for (const Open &group : make_second_range(open))
      groups[areLoads ? group.members.front() : group.members.back()] = group.members;
    open.clear();
  };
  for (Instruction &instruction : block) {
    const bool isLoad = isa<LoadInst>(instruction);
    if (!isa<LoadInst, StoreInst>(instruction) || instruction.isVolatile() ||
        wideningOf(instruction, gang.divergence, gang.unit) != Widening::Strided) {
      if (instruction.mayHaveSideEffects() || (!areLoads && instruction.mayReadFromMemory()))
        close();
      if (isa<LoadInst, StoreInst>(instruction))
        groups[&instruction] = {&instruction};
      continue;
    }
    const Value *address = getLoadStorePointerOperand(&instruction);
    int64_t offset = 0;
    const Value *base = GetPointerBaseWithConstantOffset(address, offset, block.getDataLayout());
    const int64_t size = elementSizeOf(instruction), stride = gang.shapeOf(address).stride;
    const Key key = {base, getLoadStoreType(&instruction), divideFloorSigned(offset, stride)};
    const auto *found = open.find(key);
    const auto clashes = [&](int64_t other) { return other == offset || (other - offset) % size; };
    if (isLoad != areLoads ||
        (found == open.end() ? !isLoad : any_of(found->second.offsets, clashes)))
      close();
    areLoads = isLoad;
    open[key].members.push_back(&instruction);
    open[key].offsets.push_back(offset);
  }
  close();
  return groups;
}

void widenAccesses(Gang &gang, const AccessGroup &members) { Access(gang, members).widen(); }

} // namespace dpcxx::cpu
