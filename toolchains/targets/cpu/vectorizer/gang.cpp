#include "toolchains/targets/cpu/vectorizer/gang.hpp"

#include "toolchains/targets/cpu/passes/item_storage.hpp"
#include "toolchains/targets/cpu/vectorizer/widen.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/MDBuilder.h>

using namespace llvm;

namespace dpcxx::cpu {

/// Empty for a leaf.
static SmallVector<Type *> membersOf(Type *type) {
  if (const auto *vector = dyn_cast<FixedVectorType>(type))
    return SmallVector<Type *>(vector->getNumElements(), vector->getElementType());
  if (type->isArrayTy())
    return SmallVector<Type *>(type->getArrayNumElements(), type->getArrayElementType());
  return type->isStructTy() ? SmallVector<Type *>(type->subtypes()) : SmallVector<Type *>();
}

static bool isLeaf(const Type *type) {
  return !type->isAggregateType() && !type->isVectorTy() && !type->isVoidTy();
}

SmallVector<Type *, 2> leafTypesOf(Type *type) {
  if (isLeaf(type))
    return {type};
  SmallVector<Type *, 2> leaves;
  for (Type *member : membersOf(type))
    leaves.append(leafTypesOf(member));
  return leaves;
}

static bool hasManyAccesses(const BlockOrder &order) {
  constexpr int Many = 150;
  int count = 0;
  for (const unsigned position : seq(order.size()))
    if (const BasicBlock *block = order[position].block)
      count += count_if(*block, IsaPred<LoadInst, StoreInst>);
  return count > Many;
}

Gang::Gang(BasicBlock &entry, const Divergence &divergence, const VectorUnit &unit)
    : divergence(divergence), unit(unit), width(divergence.width),
      savesBranches(hasManyAccesses(divergence.order)), builder(&entry), entry(entry) {}

Leaves Gang::leavesOf(Value *whole) {
  Type *type = whole->getType();
  if (isLeaf(type))
    return {whole};
  Leaves leaves;
  for (const unsigned i : seq<unsigned>(membersOf(type).size()))
    leaves.append(leavesOf(type->isVectorTy() ? builder.CreateExtractElement(whole, i)
                                              : builder.CreateExtractValue(whole, i)));
  return leaves;
}

/// Takes what it needs from the front of `leaves`.
Value *Gang::assemble(Type *type, ArrayRef<Value *> &leaves) {
  if (isLeaf(type))
    return leaves.consume_front();
  Value *whole = PoisonValue::get(type);
  for (const auto [i, member] : enumerate(membersOf(type))) {
    Value *part = assemble(member, leaves);
    whole = type->isVectorTy() ? builder.CreateInsertElement(whole, part, i)
                               : builder.CreateInsertValue(whole, part, i);
  }
  return whole;
}

Value *Gang::baseOf(Value *value) const {
  assert(shapeOf(value).isAffine());
  return isa<Instruction>(value) ? forms.at(value).base : value;
}

Value *Gang::conditionOf(const Value *value) {
  return shapeOf(value).kind == Shape::Likely ? forms.at(value).condition : builder.getTrue();
}

unsigned Gang::costOf(const Value *value) const {
  return shapeOf(value).kind == Shape::Likely ? forms.at(value).cost : 0;
}

Leaves Gang::vectorsOf(Value *value) {
  const Shape shape = shapeOf(value);
  if (shape.kind == Shape::Varying ||
      (shape.kind == Shape::Likely && !forms.at(value).vectors.empty()))
    return forms.at(value).vectors;
  if (const auto *known = made.find(value); known != made.end())
    return known->second;
  Leaves vectors;
  if (shape.kind == Shape::Likely)
    vectors = widenArithmetic(*this, *cast<Instruction>(value));
  else
    for (Value *leaf : leavesOf(baseOf(value)))
      vectors.push_back(progression(leaf, shape.stride));
  return made[value] = vectors;
}

VectorType *Gang::vectorType(Type *element) const { return FixedVectorType::get(element, width); }

Value *Gang::progression(Value *base, int64_t stride) {
  if (stride == 0)
    return splat(base);
  const bool isPointer = base->getType()->isPointerTy();
  const unsigned bits = isPointer ? 64 : base->getType()->getIntegerBitWidth();
  SmallVector<Constant *, 64> steps;
  for (const uint64_t lane : seq(width))
    steps.push_back(builder.getInt(APInt(64, lane * stride).trunc(bits)));
  return isPointer ? builder.CreatePtrAdd(base, ConstantVector::get(steps))
                   : builder.CreateAdd(splat(base), ConstantVector::get(steps));
}

Value *Gang::bitsOf(Value *booleans) {
  return builder.CreateBitCast(booleans, builder.getIntNTy(width));
}

Value *Gang::isFull() {
  if (mask == firstMask)
    return firstIsFull;
  // A gang that is known to start short is not worth more code.
  if (firstIsFull == builder.getFalse())
    return firstIsFull;
  return builder.CreateICmpEQ(bitsOf(mask), Constant::getAllOnesValue(builder.getIntNTy(width)));
}

void Gang::start(Value *itemCount, Value *isFull) {
  mask = firstMask =
      isFull == builder.getTrue()
          ? splat(isFull)
          : builder.CreateICmpSLT(progression(builder.getInt32(0), 1), splat(itemCount));
  firstIsFull = isFull;
}

void Gang::startWith(Value *lanes) {
  Value *bits = builder.CreateTrunc(lanes, builder.getIntNTy(width));
  mask = firstMask = builder.CreateBitCast(bits, vectorType(builder.getInt1Ty()));
  firstIsFull = builder.CreateICmpEQ(bits, Constant::getAllOnesValue(bits->getType()));
}

Value *Gang::masked(Value *booleans) { return builder.CreateLogicalAnd(mask, booleans); }

Value *Gang::lanesWith(Value *booleans) { return bitsOf(masked(frozen(booleans))); }

Value *Gang::frozen(Value *value) {
  return isa<Constant>(value) && isGuaranteedNotToBeUndefOrPoison(value)
             ? value
             : builder.CreateFreeze(value);
}

Value *Gang::both(Value *a, Value *b) {
  if (a == builder.getFalse() || b == builder.getFalse())
    return builder.getFalse();
  if (a == b || a == builder.getTrue() || b == builder.getTrue())
    return a == builder.getTrue() ? b : a;
  return builder.CreateAnd(a, b);
}

/// Scopes of `restrict` are those of one work-item, and must not be taken for the gang's.
static Instruction *copyOf(const Instruction &instruction) {
  Instruction *copy = instruction.clone();
  copy->setMetadata(LLVMContext::MD_alias_scope, nullptr);
  copy->setMetadata(LLVMContext::MD_noalias, nullptr);
  return copy;
}

Instruction *Gang::copyWithBases(const Instruction &instruction) {
  Instruction *copy = copyOf(instruction);
  for (Use &operand : copy->operands()) {
    if (!shapeOf(operand).isUniform()) {
      copy->dropPoisonGeneratingAnnotations();
      copy->dropUBImplyingAttrsAndMetadata();
    }
    operand.set(baseOf(operand));
  }
  return builder.Insert(copy);
}

BasicBlock *Gang::newBlock(const Twine &name) {
  return BasicBlock::Create(entry.getContext(), name, entry.getParent(),
                            builder.GetInsertBlock()->getNextNode());
}

AllocaInst *Gang::newVariable(Type *type) {
  return IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
}

Value *Gang::scratch(unsigned slot) {
  while (scratches.size() <= slot) {
    scratches.push_back(newVariable(ArrayType::get(builder.getInt128Ty(), width)));
    scratches.back()->setAlignment(Align(unit.bits / 8));
    markAsScratch(*scratches.back());
  }
  return scratches[slot];
}

Leaves Gang::choose(Value *condition, function_ref<Leaves()> usual,
                    function_ref<Leaves()> otherwise) {
  if (const auto *known = dyn_cast<ConstantInt>(condition))
    return known->isOne() ? usual() : otherwise();
  BasicBlock *merge = newBlock("merge"), *rare = newBlock("general"), *often = newBlock("usual");
  builder.CreateCondBr(condition, often, rare,
                       MDBuilder(entry.getContext()).createBranchWeights(100, 1));
  const auto emit = [&, before = made.size()](BasicBlock *&block, function_ref<Leaves()> code) {
    builder.SetInsertPoint(block);
    const Leaves results = code();
    block = builder.CreateBr(merge)->getParent();
    while (made.size() > before)
      made.pop_back();
    return results;
  };
  const Leaves first = emit(often, usual), second = emit(rare, otherwise);
  builder.SetInsertPoint(merge);
  Leaves merged;
  for (const auto [a, b] : zip_equal(first, second)) {
    PHINode *phi = builder.CreatePHI(a->getType(), 2);
    phi->addIncoming(a, often);
    phi->addIncoming(b, rare);
    merged.push_back(phi);
  }
  return merged;
}

/// A type that holds the given one, and whose vectors are laid out as arrays are.
static Type *storedAs(Type *type) {
  if (!type->isIntOrIntVectorTy())
    return type;
  return type->getWithNewBitWidth(std::max(8U, bit_ceil(type->getScalarSizeInBits())));
}

static Value *convert(IRBuilderBase &builder, Value *value, Type *type) {
  return value->getType() == type ? value : builder.CreateZExtOrTrunc(value, type);
}

/// The memory may be that of a caller with other registers.
static constexpr Align LeastAlignment = Align::Constant<16>();

void Gang::spill(Value *vector, Value *memory) {
  builder.CreateAlignedStore(convert(builder, vector, storedAs(vector->getType())), memory,
                             LeastAlignment);
}

Value *Gang::reload(Type *element, Value *memory) {
  Type *type = vectorType(element);
  return convert(builder, builder.CreateAlignedLoad(storedAs(type), memory, LeastAlignment), type);
}

Leaves Gang::forEachLane(ArrayRef<Value *> vectors, function_ref<Leaves(ArrayRef<Value *>)> body) {
  for (const auto [slot, vector] : enumerate(vectors))
    spill(vector, scratch(slot));
  Value *all = builder.CreateZExt(bitsOf(mask), builder.getInt64Ty());
  BasicBlock *before = builder.GetInsertBlock(), *done = newBlock("lanes.done");
  BasicBlock *loop = newBlock("lane");
  builder.CreateBr(loop);

  builder.SetInsertPoint(loop);
  PHINode *left = builder.CreatePHI(all->getType(), 2);
  Value *lane = builder.CreateBinaryIntrinsic(Intrinsic::cttz, left, builder.getTrue());
  const auto element = [&](size_t slot, Type *type) {
    return builder.CreateInBoundsGEP(storedAs(type), scratch(slot), lane);
  };
  Leaves inputs;
  for (const auto [slot, vector] : enumerate(vectors)) {
    Type *type = vector->getType()->getScalarType();
    inputs.push_back(
        convert(builder, builder.CreateLoad(storedAs(type), element(slot, type)), type));
  }
  Leaves results = body(inputs);
  for (const auto [i, result] : enumerate(results))
    builder.CreateStore(convert(builder, result, storedAs(result->getType())),
                        element(vectors.size() + i, result->getType()));
  Value *rest = builder.CreateAnd(left, builder.CreateSub(left, builder.getInt64(1)));
  left->addIncoming(all, before);
  left->addIncoming(rest, builder.GetInsertBlock());
  builder.CreateCondBr(builder.CreateIsNull(rest), done, loop);

  builder.SetInsertPoint(done);
  for (const auto [i, result] : enumerate(results))
    result = reload(result->getType(), scratch(vectors.size() + i));
  return results;
}

Leaves Gang::replicate(Instruction &instruction) {
  Leaves vectors;
  for (Value *operand : instruction.operands())
    if (!shapeOf(operand).isUniform())
      vectors.append(vectorsOf(operand));
  return forEachLane(vectors, [&](ArrayRef<Value *> elements) {
    Instruction *copy = copyOf(instruction);
    for (Use &operand : copy->operands())
      operand.set(shapeOf(operand).isUniform() ? baseOf(operand)
                                               : assemble(operand->getType(), elements));
    if (auto *call = dyn_cast<CallInst>(copy))
      call->setTailCall(false);
    builder.Insert(copy);
    return instruction.use_empty() ? Leaves() : leavesOf(copy);
  });
}

} // namespace dpcxx::cpu
