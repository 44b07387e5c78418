// Values of struct, array and vector type.
#include "toolchains/targets/spirv/passes/instructions.hpp"
#include "toolchains/targets/spirv/passes/legalize.hpp"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include <map>

using namespace llvm;

namespace dpcxx::spirv {
namespace {

using Path = std::vector<unsigned>;

void forEachLeaf(Type *type, Path &path, function_ref<void()> visit) {
  if (!type->isAggregateType())
    return visit();
  const uint64_t count =
      type->isStructTy() ? type->getStructNumElements() : type->getArrayNumElements();
  for (unsigned i = 0; i < count; ++i) {
    path.push_back(i);
    forEachLeaf(ExtractValueInst::getIndexedType(type, i), path, visit);
    path.pop_back();
  }
}

uint64_t offsetOf(const DataLayout &layout, Type *aggregate, const Path &path) {
  Type *index = Type::getInt32Ty(aggregate->getContext());
  SmallVector<Value *> indices = {ConstantInt::get(index, 0)};
  for (const unsigned step : path)
    indices.push_back(ConstantInt::get(index, step));
  return layout.getIndexedOffsetInType(aggregate, indices);
}

/// Computes each scalar of an aggregate, on demand, where the aggregate was computed. So a leaf
/// dominates all that its aggregate did, and the leaf of a load reads memory at the same moment.
class Leaves {
public:
  Value *get(Value *value, const Path &path) {
    if (path.empty())
      return value;
    if (Value *known = leaves[{value, path}])
      return known;
    Value *leaf = compute(value, path);
    return leaves[{value, path}] = leaf;
  }

private:
  Value *compute(Value *value, const Path &path) {
    const auto tail = [&](size_t skipped) { return ArrayRef(path).drop_front(skipped).vec(); };
    if (auto *constant = dyn_cast<llvm::Constant>(value))
      return get(constant->getAggregateElement(path.front()), tail(1));
    if (auto *insert = dyn_cast<InsertValueInst>(value))
      return ArrayRef(path).take_front(insert->getNumIndices()) == insert->getIndices()
                 ? get(insert->getInsertedValueOperand(), tail(insert->getNumIndices()))
                 : get(insert->getAggregateOperand(), path);
    if (auto *extract = dyn_cast<ExtractValueInst>(value))
      return get(extract->getAggregateOperand(),
                 llvm::to_vector(concat<const unsigned>(extract->getIndices(), path)));
    if (auto *argument = dyn_cast<Argument>(value))
      return IRBuilder<>(&argument->getParent()->front().front()).CreateExtractValue(value, path);

    auto *instruction = cast<Instruction>(value);
    Type *type = ExtractValueInst::getIndexedType(value->getType(), path);
    IRBuilder<> builder(instruction);
    if (auto *load = dyn_cast<LoadInst>(value)) {
      const uint64_t offset = offsetOf(load->getDataLayout(), load->getType(), path);
      return builder.CreateAlignedLoad(type, addBytes(builder, load->getPointerOperand(), offset),
                                       commonAlignment(load->getAlign(), offset),
                                       load->isVolatile());
    }
    if (auto *freeze = dyn_cast<FreezeInst>(value))
      return builder.CreateFreeze(get(freeze->getOperand(0), path));
    if (auto *select = dyn_cast<SelectInst>(value)) {
      Value *ifTrue = get(select->getTrueValue(), path);
      return builder.CreateSelect(select->getCondition(), ifTrue,
                                  get(select->getFalseValue(), path));
    }
    if (auto *phi = dyn_cast<PHINode>(value)) {
      PHINode *leaf = builder.CreatePHI(type, phi->getNumIncomingValues());
      leaves[{value, path}] = leaf;
      for (const auto &[incoming, block] : zip(phi->incoming_values(), phi->blocks()))
        leaf->addIncoming(get(incoming, path), block);
      return leaf;
    }
    return IRBuilder<>(instruction->getNextNode()).CreateExtractValue(value, path);
  }

  Value *get(Value *value, const SmallVectorImpl<unsigned> &path) {
    return get(value, Path(path.begin(), path.end()));
  }

  std::map<std::pair<Value *, Path>, Value *> leaves;
};

} // namespace

void inlineIllegalSignatures(Module &module) {
  for (Function &function : module) {
    const bool isLegal = all_of(function.getFunctionType()->subtypes(), [](const Type *type) {
      return type->isVoidTy() || isLegalScalar(type);
    });
    if (isLegal || function.isDeclaration())
      continue;
    function.removeFnAttr(Attribute::NoInline);
    function.addFnAttr(Attribute::AlwaysInline);
    for (User *user : function.users())
      if (auto *call = dyn_cast<CallInst>(user))
        call->removeFnAttr(Attribute::NoInline);
  }
}

// What is left of the aggregates is dead, unless a call takes it.
void splitAggregates(Function &function) {
  Leaves leaves;
  std::vector<Instruction *> replaced;
  std::vector<std::pair<Instruction *, WeakTrackingVH>> scalars;
  for (Instruction *instruction : collect(function)) {
    if (auto *extract = dyn_cast<ExtractValueInst>(instruction)) {
      if (!extract->getType()->isAggregateType())
        scalars.emplace_back(
            extract, leaves.get(extract->getAggregateOperand(), extract->getIndices().vec()));
      continue;
    }
    auto *store = dyn_cast<StoreInst>(instruction);
    if (!store || !store->getValueOperand()->getType()->isAggregateType())
      continue;
    Value *value = store->getValueOperand();
    IRBuilder<> builder(store);
    Path path;
    forEachLeaf(value->getType(), path, [&] {
      const uint64_t offset = offsetOf(function.getDataLayout(), value->getType(), path);
      Value *leaf = leaves.get(value, path);
      builder.CreateAlignedStore(leaf, addBytes(builder, store->getPointerOperand(), offset),
                                 commonAlignment(store->getAlign(), offset), store->isVolatile());
    });
    replaced.push_back(store);
  }
  for (const auto &[extract, scalar] : scalars) {
    extract->replaceAllUsesWith(scalar);
    replaced.push_back(extract);
  }
  eraseAll(replaced);
  // Dead insertions would keep scalars of illegal types alive.
  std::vector<Instruction *> dead;
  for (Instruction *instruction : collect(function))
    if (instruction->getType()->isAggregateType() &&
        isa<InsertValueInst, ExtractValueInst, PHINode, SelectInst, LoadInst, FreezeInst>(
            instruction))
      dead.push_back(instruction);
  const SmallPtrSet<User *, 16> isDead(from_range, dead);
  if (all_of(dead, [&](Instruction *instruction) {
        return all_of(instruction->users(), [&](User *user) { return isDead.contains(user); });
      }))
    eraseAll(dead);
}

static Value *toInteger(IRBuilderBase &builder, Value *value, Type *integer) {
  auto *vector = dyn_cast<FixedVectorType>(value->getType());
  if (!vector)
    return builder.CreateBitCast(value, integer);
  const uint64_t width = vector->getScalarSizeInBits();
  Value *result = ConstantInt::get(integer, 0);
  for (uint64_t i = 0; i < vector->getNumElements(); ++i) {
    Value *bits =
        builder.CreateBitCast(builder.CreateExtractElement(value, i), builder.getIntNTy(width));
    result =
        builder.CreateOr(builder.CreateShl(builder.CreateZExt(bits, integer), i * width), result);
  }
  return result;
}

static Value *fromInteger(IRBuilderBase &builder, Value *integer, Type *type) {
  auto *vector = dyn_cast<FixedVectorType>(type);
  if (!vector)
    return builder.CreateBitCast(integer, type);
  const uint64_t width = vector->getScalarSizeInBits();
  Value *result = PoisonValue::get(type);
  for (uint64_t i = 0; i < vector->getNumElements(); ++i) {
    Value *bits =
        builder.CreateTrunc(builder.CreateLShr(integer, i * width), builder.getIntNTy(width));
    result =
        builder.CreateInsertElement(result, builder.CreateBitCast(bits, type->getScalarType()), i);
  }
  return result;
}

/// LLVM's own pass expands only the reductions of vectors whose length is a power of two.
static void expandReduction(IntrinsicInst &call) {
  IRBuilder<> builder(&call);
  const StringRef name = call.getCalledFunction()->getName();
  const Intrinsic::ID id = call.getIntrinsicID();
  const auto combine = [&](Value *left, Value *right) {
    if (name.contains("min") || name.contains("max"))
      return builder.CreateBinaryIntrinsic(getMinMaxReductionIntrinsicOp(id), left, right);
    return builder.CreateNAryOp(getArithmeticReductionInstruction(id), {left, right});
  };
  // Sums and products of floats have a first term as well.
  Value *result = call.arg_size() == 2 ? call.getArgOperand(0) : nullptr;
  Value *vector = call.getArgOperand(call.arg_size() - 1);
  for (unsigned i = 0; i < cast<FixedVectorType>(vector->getType())->getNumElements(); ++i) {
    Value *element = builder.CreateExtractElement(vector, i);
    result = result ? combine(result, element) : element;
  }
  replace(call, result);
}

/// In memory a vector is its bits without gaps, as an integer is.
static void accessAsInteger(Instruction &access) {
  Type *type = getLoadStoreType(&access);
  const unsigned element = type->getScalarSizeInBits();
  const bool hasWholeBytes = element >= 8 && has_single_bit(element);
  if (!type->isVectorTy() || type->isPtrOrPtrVectorTy() || (hasWholeBytes && !access.isVolatile()))
    return;
  IRBuilder<> builder(&access);
  Type *integer = builder.getIntNTy(type->getPrimitiveSizeInBits());
  if (auto *load = dyn_cast<LoadInst>(&access))
    replace(*load, fromInteger(builder,
                               builder.CreateAlignedLoad(integer, load->getPointerOperand(),
                                                         load->getAlign(), load->isVolatile()),
                               type));
  else
    access.setOperand(0, toInteger(builder, access.getOperand(0), integer));
}

void splitVectorOperations(Function &function) {
  for (Instruction *instruction : collect(function)) {
    if (isa<LoadInst, StoreInst>(instruction))
      accessAsInteger(*instruction);
    else if (auto *call = dyn_cast<IntrinsicInst>(instruction);
             call && call->getCalledFunction()->getName().starts_with("llvm.vector.reduce."))
      expandReduction(*call);
  }
  for (BitCastInst *cast : collect<BitCastInst>(function)) {
    if (!cast->getSrcTy()->isVectorTy() && !cast->getDestTy()->isVectorTy())
      continue;
    IRBuilder<> builder(cast);
    Type *integer = builder.getIntNTy(cast->getSrcTy()->getPrimitiveSizeInBits());
    replace(*cast, fromInteger(builder, toInteger(builder, cast->getOperand(0), integer),
                               cast->getDestTy()));
  }
}

} // namespace dpcxx::spirv
