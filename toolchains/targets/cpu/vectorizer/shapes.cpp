#include "toolchains/targets/cpu/vectorizer/shapes.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>

using namespace llvm;

namespace dpcxx::cpu {

Shape join(Shape a, Shape b) {
  if (a.kind == Shape::Unknown || b.kind == Shape::Unknown)
    return a.kind == Shape::Unknown ? b : a;
  const Shape::Kind kind = std::max(a.kind, b.kind);
  return kind == Shape::Varying || a.stride != b.stride ? Varying : Shape{kind, a.stride};
}

bool canBeAffine(const Type *type) {
  return type->isPointerTy() || (type->isIntegerTy() && type->getIntegerBitWidth() <= 64);
}

namespace {

unsigned bitsOf(const Value *value) {
  return value->getType()->isPointerTy() ? 64 : value->getType()->getIntegerBitWidth();
}

class Rules {
public:
  Rules(const Instruction &instruction, const ShapeContext &context)
      : instruction(instruction), context(context) {
    for (const Value *operand : instruction.operand_values())
      kind = std::max(kind, context.shapeOf(operand).kind);
  }

  AffineRule find() const {
    if (!canBeAffine(instruction.getType()))
      return {};
    if (isa<SelectInst>(instruction))
      return choice();
    if (kind == Shape::Varying)
      return {};
    if (all_of(seq(instruction.getNumOperands()), [&](unsigned i) { return stride(i) == 0; }))
      return isSafeToSpeculativelyExecute(&instruction) ? linear(0) : AffineRule();
    if (const auto *limit = dyn_cast<MinMaxIntrinsic>(&instruction)) {
      const unsigned subject = stride(0) == 0;
      return stride(1 - subject) != 0
                 ? AffineRule()
                 : likely(stride(subject), AffineRule::UnchangedEnds, limit->isSigned(), subject);
    }
    switch (instruction.getOpcode()) {
    case Instruction::Add:
      return linear(uint64_t(stride(0)) + stride(1));
    case Instruction::Sub:
      return linear(uint64_t(stride(0)) - stride(1));
    case Instruction::Mul:
      return constant() ? linear(stride(0) * constant()->getZExtValue()) : AffineRule();
    case Instruction::Shl:
      return isShift() ? linear(uint64_t(stride(0)) << constant()->getZExtValue()) : AffineRule();
    case Instruction::Trunc:
    case Instruction::Freeze:
    case Instruction::PtrToInt:
      return linear(stride(0));
    case Instruction::IntToPtr:
      return bitsOf(instruction.getOperand(0)) == 64 ? linear(stride(0)) : AffineRule();
    case Instruction::GetElementPtr:
      return address();
    case Instruction::SExt:
    case Instruction::ZExt:
      return extension();
    case Instruction::AShr:
    case Instruction::LShr:
      return rightShift();
    case Instruction::UDiv:
    case Instruction::SDiv:
      return division(0);
    case Instruction::URem:
    case Instruction::SRem:
      return division(stride(0));
    case Instruction::And:
    case Instruction::Or:
    case Instruction::Xor:
      return bitwise();
    default:
      return {};
    }
  }

private:
  Shape shape(unsigned operand) const { return context.shapeOf(instruction.getOperand(operand)); }
  int64_t stride(unsigned operand) const { return shape(operand).stride; }
  const ConstantInt *constant() const { return dyn_cast<ConstantInt>(instruction.getOperand(1)); }
  bool isShift() const { return constant() && constant()->getZExtValue() < bitsOf(&instruction); }
  bool isAligned() const { return context.isAligned(instruction.getOperand(0)); }

  /// The number of low bits in which the lanes of an operand can differ without a carry.
  unsigned spanBits(unsigned operand = 0) const {
    const uint64_t magnitude = stride(operand) < 0 ? -uint64_t(stride(operand)) : stride(operand);
    return Log2_64_Ceil(magnitude) + Log2_32(context.width);
  }
  /// The gang covers at most a quarter of the operand's type, so it wraps around at most once.
  bool isShort(unsigned operand = 0) const {
    return spanBits(operand) + 2 <= bitsOf(instruction.getOperand(operand));
  }

  AffineRule linear(uint64_t stride) const {
    return {{kind, SignExtend64(stride, bitsOf(&instruction))}};
  }
  AffineRule likely(int64_t stride, AffineRule::Test test, bool isSigned,
                    unsigned subject = 0) const {
    return isShort(subject) ? AffineRule{{Shape::Likely, stride}, test, subject, isSigned}
                            : AffineRule();
  }

  AffineRule choice() const {
    if (shape(0).isAffine() && stride(0) == 0)
      if (const Shape sides = join(shape(1), shape(2)); sides.isAffine())
        return linear(sides.stride);
    // An index is often replaced only at the edge of the data.
    if (!shape(1).isAffine() || !shape(2).isAffine() || (stride(1) == 0 && stride(2) == 0))
      return {};
    const unsigned side = stride(1) == stride(2) ? 0 : stride(2) == 0 ? 1 : 2;
    return {{Shape::Likely, stride(side == 0 ? 1 : side)}, AffineRule::Choice, side};
  }

  AffineRule address() const {
    SmallMapVector<Value *, APInt, 4> terms;
    APInt offset(64, 0);
    if (!cast<GEPOperator>(instruction)
             .collectOffset(instruction.getDataLayout(), 64, terms, offset))
      return {};
    uint64_t total = stride(0);
    for (const auto &[index, scale] : terms) {
      const int64_t step = context.shapeOf(index).stride;
      if (step != 0 && bitsOf(index) != 64)
        return {};
      total += step * scale.getZExtValue();
    }
    return linear(total);
  }

  AffineRule extension() const {
    const Value *narrow = instruction.getOperand(0);
    const DataLayout &layout = instruction.getDataLayout();
    const bool isSigned = isa<SExtInst>(instruction) || instruction.hasNonNeg() ||
                          isKnownNonNegative(narrow, SimplifyQuery(layout));
    // A base that is near a lane whose value is small cannot be beyond the ends of the type.
    if (isShort() && isSigned && ComputeNumSignBits(narrow, layout) >= 2)
      return {{kind, stride(0)}, AffineRule::None, 0, true};
    return likely(stride(0), AffineRule::NoWrap, isSigned);
  }

  AffineRule rightShift() const {
    const bool isSigned = instruction.getOpcode() == Instruction::AShr;
    if (!isShift())
      return shape(1).isUniform() ? likely(0, AffineRule::SameEnds, isSigned) : AffineRule();
    const unsigned distance = constant()->getZExtValue();
    if (unsigned(countr_zero(uint64_t(stride(0)))) >= distance)
      return likely(stride(0) >> distance, AffineRule::NoWrap, isSigned);
    if (distance < spanBits())
      return {};
    return isAligned() ? linear(0) : likely(0, AffineRule::SameEnds, isSigned);
  }

  AffineRule division(int64_t result) const {
    if (stride(0) <= 0 || !shape(1).isUniform() ||
        (constant() && constant()->getValue().getActiveBits() <= spanBits()))
      return {};
    const bool isSigned = is_contained({Instruction::SDiv, Instruction::SRem},
                                       Instruction::BinaryOps(instruction.getOpcode()));
    return likely(result, AffineRule::OneQuotient, isSigned);
  }

  AffineRule bitwise() const {
    const unsigned opcode = instruction.getOpcode(), subject = stride(0) == 0;
    if (opcode == Instruction::Or && cast<PossiblyDisjointInst>(instruction).isDisjoint())
      return linear(uint64_t(stride(0)) + stride(1));
    if (opcode == Instruction::Xor && constant() && constant()->isMinusOne())
      return linear(-uint64_t(stride(0)));
    if (stride(1 - subject) != 0)
      return {};
    // Under these bits of the other operand, those of the subject stay as they are.
    const bool onesKeep = opcode == Instruction::And;
    if (!constant())
      return likely(stride(subject),
                    onesKeep ? AffineRule::WithinLowOnes : AffineRule::WithinLowZeros, false,
                    subject);
    if (!isShort())
      return {};
    const unsigned fixed = countr_zero(uint64_t(stride(0))), count = spanBits() - fixed;
    const APInt bits = constant()->getValue().extractBits(count, fixed);
    const bool keeps = bits.isAllOnes() == onesKeep;
    if ((!bits.isAllOnes() && !bits.isZero()) || (!keeps && opcode == Instruction::Xor))
      return {};
    const int64_t result = keeps ? stride(0) : 0;
    return isAligned()
               ? linear(result)
               : likely(result,
                        bits.isZero() ? AffineRule::WithinLowZeros : AffineRule::WithinLowOnes,
                        false);
  }

  const Instruction &instruction;
  const ShapeContext &context;
  /// The least certain of the operands' kinds.
  Shape::Kind kind = Shape::Exact;
};

} // namespace

AffineRule affineRuleFor(const Instruction &instruction, const ShapeContext &context) {
  return Rules(instruction, context).find();
}

} // namespace dpcxx::cpu
