#include "toolchains/targets/cpu/vectorizer/widen.hpp"

#include "toolchains/targets/cpu/passes/primitives.hpp"
#include "toolchains/targets/cpu/vectorizer/assumptions.hpp"
#include "toolchains/targets/cpu/vectorizer/calls.hpp"
#include "toolchains/targets/cpu/vectorizer/private_arrays.hpp"
#include "toolchains/targets/cpu/vectorizer/vector_math.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace dpcxx::cpu {

Widening wideningOf(const Instruction &instruction, const Divergence &divergence,
                    const VectorUnit &unit) {
  if (isa<LifetimeIntrinsic, AssumeInst, NoAliasScopeDeclInst>(instruction))
    return Widening::Dropped;
  if (isSubGroupSync(instruction))
    return Widening::SubGroup;
  const Shape shape = divergence.shapeOf(&instruction);
  if (!shape.isUniform() && vectorMathFor(instruction, unit) != VectorMath::None)
    return Widening::VectorMath;
  if (isa<LoadInst, StoreInst>(instruction) && !shape.isUniform())
    return wideningOfAccess(instruction, divergence, unit);
  if (shape.isAffine())
    return Widening::Scalar;
  if (vectorVersionOf(instruction))
    return Widening::Call;
  if (const auto *update = dyn_cast<AtomicRMWInst>(&instruction))
    if (divergence.shapeOf(update->getPointerOperand()).isUniform() && canCombine(*update))
      return Widening::CombinedAtomic;
  return hasVectorForm(instruction, divergence) ? Widening::Vector : Widening::LaneByLane;
}

static Leaves vectorsFor(Gang &gang, Instruction &instruction) {
  return hasVectorForm(instruction, gang.divergence) ? widenArithmetic(gang, instruction)
                                                     : gang.replicate(instruction);
}

static Gang::Forms widenScalar(Gang &gang, Instruction &instruction) {
  if (const auto *variable = dyn_cast<AllocaInst>(&instruction)) {
    AllocaInst *block =
        gang.newVariable(ArrayType::get(gang.builder.getInt8Ty(), roomFor(*variable) * gang.width));
    block->setAlignment(std::max(variable->getAlign(), Align(gang.unit.bits / 8)));
    return {block};
  }
  if (primitiveCalledBy(instruction) == Primitive::Lane)
    return {Constant::getNullValue(instruction.getType())};
  if (isSyncPoint(instruction))
    gang.forgetVectors();
  Gang::Forms forms = widenAffine(gang, instruction);
  const Shape shape = gang.shapeOf(&instruction);
  if (shape.kind != Shape::Likely)
    return forms;

  // Making vectors on demand repeats work, so it must be little.
  constexpr unsigned MostOnDemand = 12;
  forms.cost = 1;
  for (const Value *operand : instruction.operands())
    forms.cost += gang.costOf(operand);
  if (instruction.isIntDivRem()) {
    forms.vectors = gang.choose(
        forms.condition, [&] { return Leaves{gang.progression(forms.base, shape.stride)}; },
        [&] { return vectorsFor(gang, instruction); });
  } else if (forms.cost > MostOnDemand || !hasVectorForm(instruction, gang.divergence)) {
    forms.vectors = vectorsFor(gang, instruction);
  }
  if (!forms.vectors.empty())
    forms.cost = 0;
  return forms;
}

static Gang::Forms widenMath(Gang &gang, CallInst &call) {
  Leaves arguments;
  for (Value *argument : call.args()) {
    Value *vector = gang.vectorOf(argument);
    // The library is slow on the special values that idle lanes tend to hold.
    if (vectorMathFor(call, gang.unit) == VectorMath::Library)
      vector =
          gang.builder.CreateSelect(gang.mask, vector, ConstantFP::get(vector->getType(), 0.5));
    arguments.push_back(vector);
  }
  return {.vectors = {callVectorMath(gang.builder, call, arguments, gang.unit)}};
}

void widenBlock(Gang &gang, BasicBlock &block) {
  const DenseMap<Instruction *, AccessGroup> groups = groupAccesses(gang, block);
  for (Instruction &instruction :
       make_range(block.getFirstNonPHIIt(), block.getTerminator()->getIterator())) {
    gang.builder.SetCurrentDebugLocation(instruction.getDebugLoc());
    if (isa<ICmpInst>(instruction) && isAssumed(instruction)) {
      callPrimitive(gang.builder, Primitive::Assume, gang.copyWithBases(instruction));
      continue;
    }
    switch (wideningOf(instruction, gang.divergence, gang.unit)) {
    case Widening::Dropped:
      break;
    case Widening::Scalar:
      gang.define(instruction, widenScalar(gang, instruction));
      break;
    case Widening::VectorMath:
      gang.define(instruction, widenMath(gang, cast<CallInst>(instruction)));
      break;
    case Widening::CombinedAtomic:
      gang.define(instruction, {.vectors = combineAtomic(gang, cast<AtomicRMWInst>(instruction))});
      break;
    case Widening::SubGroup:
      gang.define(instruction, widenSubGroupFunction(gang, cast<CallInst>(instruction)));
      break;
    case Widening::Call:
      gang.define(instruction, {.vectors = callVectorVersion(gang, cast<CallInst>(instruction))});
      break;
    default:
      if (!isa<LoadInst, StoreInst>(instruction))
        gang.define(instruction, {.vectors = vectorsFor(gang, instruction)});
      else if (const auto group = groups.find(&instruction); group != groups.end())
        widenAccesses(gang, group->second);
    }
  }
}

} // namespace dpcxx::cpu
