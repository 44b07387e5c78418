// The scalar code for affine values: their bases, and the tests of `AffineRule`.
#include "toolchains/targets/cpu/vectorizer/widen.hpp"

#include "toolchains/targets/cpu/vectorizer/assumptions.hpp"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace dpcxx::cpu {
namespace {

/// The base of a lane's number is 0. What follows from that alone must be a constant at once, to
/// spare a general path and to make shuffles single instructions.
Value *folded(Instruction *copy) {
  Constant *known = copy->mayReadOrWriteMemory() || copy->getType()->isVoidTy()
                        ? nullptr
                        : ConstantFoldInstruction(copy, copy->getDataLayout());
  if (!known)
    return copy;
  copy->eraseFromParent();
  return known;
}

class AffineValue {
public:
  AffineValue(Gang &gang, Instruction &instruction)
      : gang(gang), builder(gang.builder), instruction(instruction),
        rule(gang.divergence.ruleFor(instruction)) {
    assert(rule.shape.isAffine() && rule.shape.stride == gang.shapeOf(&instruction).stride);
  }

  Gang::Forms widen() {
    if (rule.test == AffineRule::Choice)
      return choice();
    Value *condition = builder.getTrue(), *result = base();
    for (const Value *operand : instruction.operands())
      condition = gang.both(condition, gang.conditionOf(operand));
    if (rule.test != AffineRule::None && !isAssumed(instruction))
      condition = gang.both(condition, gang.frozen(test(result)));
    return {result, condition};
  }

private:
  Value *operand(unsigned index) const { return gang.baseOf(instruction.getOperand(index)); }

  Value *base() {
    const auto *either = dyn_cast<PossiblyDisjointInst>(&instruction);
    if (either && either->isDisjoint())
      return builder.CreateAdd(operand(0), operand(1));
    if (isa<ZExtInst>(instruction) && rule.isSigned)
      return builder.CreateSExt(operand(0), instruction.getType());
    if (rule.test != AffineRule::OneQuotient)
      return folded(gang.copyWithBases(instruction));
    // A signed division could trap on the value of an idle lane.
    const bool isQuotient = rule.shape.stride == 0;
    return builder.CreateBinOp(isQuotient ? Instruction::UDiv : Instruction::URem, operand(0),
                               operand(1));
  }

  Value *test(Value *result) {
    Value *first = operand(rule.subject);
    auto *type = cast<IntegerType>(first->getType());
    const unsigned bits = type->getBitWidth();
    const int64_t stride = gang.shapeOf(instruction.getOperand(rule.subject)).stride;
    const APInt span(bits, stride * (gang.width - 1), /*isSigned=*/true);
    const auto holds = [&](CmpInst::Predicate predicate, const APInt &end) {
      return builder.CreateICmp(rule.isSigned ? ICmpInst::getSignedPredicate(predicate) : predicate,
                                first, builder.getInt(end - span));
    };
    const APInt lowest = rule.isSigned ? APInt::getSignedMinValue(bits) : APInt::getZero(bits);
    Value *noWrap =
        stride > 0 ? holds(CmpInst::ICMP_ULE, lowest - 1) : holds(CmpInst::ICMP_UGE, lowest);
    if (rule.test == AffineRule::NoWrap)
      return noWrap;

    Value *last = builder.CreateAdd(first, builder.getInt(span)),
          *other = operand(1 - rule.subject);
    const auto resultOfLast = [&] {
      Instruction *copy = gang.copyWithBases(instruction);
      copy->setOperand(rule.subject, last);
      return folded(copy);
    };
    switch (rule.test) {
    case AffineRule::SameEnds:
      return gang.both(noWrap, builder.CreateICmpEQ(result, resultOfLast()));
    case AffineRule::UnchangedEnds:
      noWrap = gang.both(noWrap, builder.CreateICmpEQ(result, first));
      return gang.both(noWrap, builder.CreateICmpEQ(resultOfLast(), last));
    case AffineRule::OneQuotient: {
      if (rule.isSigned)
        noWrap = gang.both(noWrap, builder.CreateIsNotNeg(builder.CreateOr(first, other)));
      Value *end = builder.CreateAdd(builder.CreateURem(first, other), builder.getInt(span));
      return gang.both(noWrap, builder.CreateICmpULT(end, other));
    }
    default: {
      // No lane changes the bits below the lowest of the stride.
      Value *ones = builder.CreateOr(
          rule.test == AffineRule::WithinLowOnes ? other : builder.CreateNot(other),
          APInt::getLowBitsSet(bits, countr_zero(uint64_t(stride))));
      Value *lowOnes = builder.CreateAnd(
          ones, builder.CreateNot(builder.CreateAdd(ones, ConstantInt::get(type, 1))));
      return gang.both(noWrap, builder.CreateICmpULE(builder.CreateXor(first, last), lowOnes));
    }
    }
  }

  Gang::Forms choice() {
    Value *chosen = gang.lanesWith(gang.vectorOf(instruction.getOperand(0)));
    Value *all = builder.CreateICmpEQ(chosen, gang.bitsOf(gang.mask));
    Value *none = builder.CreateIsNull(chosen);
    Value *ifTrue = gang.both(all, gang.conditionOf(instruction.getOperand(1)));
    Value *ifFalse = gang.both(none, gang.conditionOf(instruction.getOperand(2)));
    if (rule.subject != 0)
      return {operand(rule.subject), rule.subject == 1 ? ifTrue : ifFalse};
    return {builder.CreateSelect(none, operand(2), operand(1)),
            builder.CreateSelect(none, ifFalse, ifTrue)};
  }

  Gang &gang;
  IRBuilder<> &builder;
  Instruction &instruction;
  const AffineRule rule;
};

} // namespace

Gang::Forms widenAffine(Gang &gang, Instruction &instruction) {
  if (all_of(instruction.operands(), [&](Value *from) { return gang.shapeOf(from).isUniform(); }))
    return {folded(gang.copyWithBases(instruction)), gang.builder.getTrue()};
  return AffineValue(gang, instruction).widen();
}

} // namespace dpcxx::cpu
