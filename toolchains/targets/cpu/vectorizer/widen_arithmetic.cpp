// The vector forms of instructions that have no effect on memory.
#include "toolchains/targets/cpu/vectorizer/widen.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>

#include <cmath>

using namespace llvm;

namespace dpcxx::cpu {

/// The code generator would turn the other floating-point intrinsics into a call for each lane.
static bool isVectorInstruction(const IntrinsicInst &call) {
  constexpr Intrinsic::ID Native[] = {
      Intrinsic::fabs,    Intrinsic::copysign,  Intrinsic::sqrt,   Intrinsic::fma,
      Intrinsic::fmuladd, Intrinsic::minnum,    Intrinsic::maxnum, Intrinsic::minimum,
      Intrinsic::maximum, Intrinsic::floor,     Intrinsic::ceil,   Intrinsic::trunc,
      Intrinsic::rint,    Intrinsic::nearbyint, Intrinsic::round,  Intrinsic::roundeven};
  const Intrinsic::ID id = call.getIntrinsicID();
  if (call.getType()->isFloatingPointTy())
    return is_contained(Native, id);
  return call.getType()->isIntegerTy() && isTriviallyVectorizable(id);
}

bool hasVectorForm(const Instruction &instruction, const Divergence &divergence) {
  if (isa<ExtractValueInst, InsertValueInst, FreezeInst>(instruction))
    return true;
  if (isa<ExtractElementInst, InsertElementInst>(instruction))
    return isa<ConstantInt>(instruction.getOperand(instruction.getNumOperands() - 1));
  if (isa<SelectInst>(instruction))
    return !instruction.getOperand(0)->getType()->isVectorTy();
  if (isa<BitCastInst>(instruction))
    return !instruction.getType()->isPtrOrPtrVectorTy() &&
           !instruction.getDataLayout().isBigEndian();
  if (instruction.getType()->isVectorTy() ||
      any_of(instruction.operands(), [](Value *from) { return from->getType()->isVectorTy(); }))
    return false;
  if (const auto *call = dyn_cast<IntrinsicInst>(&instruction))
    return isVectorInstruction(*call) && all_of(call->args(), [&](const Use &argument) {
             return !isVectorIntrinsicWithScalarOpAtArg(call->getIntrinsicID(),
                                                        argument.getOperandNo(), nullptr) ||
                    divergence.shapeOf(argument).isUniform();
           });
  if (instruction.isIntDivRem())
    return instruction.getType()->getIntegerBitWidth() <= 64;
  if (instruction.getOpcode() == Instruction::FRem)
    return instruction.getType()->isFloatTy() || instruction.getType()->isDoubleTy();
  return isa<UnaryOperator, BinaryOperator, CastInst, CmpInst, GetElementPtrInst>(instruction);
}

/// The position of a member's first leaf.
static size_t firstLeafOf(Type *type, ArrayRef<unsigned> indices) {
  size_t first = 0;
  for (const unsigned index : indices) {
    for (const unsigned before : seq(index))
      first += leafTypesOf(GetElementPtrInst::getTypeAtIndex(type, before)).size();
    type = GetElementPtrInst::getTypeAtIndex(type, index);
  }
  return first;
}

static Leaves accessMember(Gang &gang, Instruction &instruction) {
  Value *whole = instruction.getOperand(0);
  Leaves leaves = gang.vectorsOf(whole);
  size_t first = 0;
  if (const auto *extract = dyn_cast<ExtractValueInst>(&instruction))
    first = firstLeafOf(whole->getType(), extract->getIndices());
  else if (const auto *insert = dyn_cast<InsertValueInst>(&instruction))
    first = firstLeafOf(whole->getType(), insert->getIndices());
  else
    first = cast<ConstantInt>(instruction.getOperand(instruction.getNumOperands() - 1))
                ->getLimitedValue(leaves.size() - 1);
  if (isa<ExtractValueInst, ExtractElementInst>(instruction))
    return Leaves(ArrayRef(leaves).slice(first, leafTypesOf(instruction.getType()).size()));
  copy(gang.vectorsOf(instruction.getOperand(1)), leaves.begin() + first);
  return leaves;
}

/// Goes through one integer of the whole size.
static Leaves regroupBits(Gang &gang, Instruction &cast) {
  IRBuilder<> &builder = gang.builder;
  const auto integers = [&](unsigned bits) { return gang.vectorType(builder.getIntNTy(bits)); };
  const unsigned total = cast.getType()->getPrimitiveSizeInBits();
  const unsigned from = cast.getOperand(0)->getType()->getScalarSizeInBits();
  const unsigned to = cast.getType()->getScalarSizeInBits();
  const Leaves sources = gang.vectorsOf(cast.getOperand(0));
  Leaves results;
  for (unsigned start = 0; start < total; start += to) {
    Value *result = nullptr;
    for (unsigned source = start / from * from; source < start + to; source += from) {
      Value *part = builder.CreateBitCast(sources[source / from], integers(from));
      if (source < start)
        part = builder.CreateLShr(part, start - source);
      part = builder.CreateZExtOrTrunc(part, integers(to));
      if (source > start)
        part = builder.CreateShl(part, source - start);
      result = result ? builder.CreateOr(result, part) : part;
    }
    results.push_back(
        builder.CreateBitCast(result, gang.vectorType(cast.getType()->getScalarType())));
  }
  return results;
}

/// Processors divide no vectors of integers. But a `double` quotient of numbers of 32 bits is
/// rounded by less than its distance to the next integer, and it does not trap in idle lanes.
static Value *divide(Gang &gang, Instruction &division) {
  IRBuilder<> &builder = gang.builder;
  const unsigned opcode = division.getOpcode();
  const bool isSigned = opcode == Instruction::SDiv || opcode == Instruction::SRem;
  Value *dividend = gang.vectorOf(division.getOperand(0));
  Value *divisor = gang.vectorOf(division.getOperand(1));
  const auto throughDoubles = [&](Type *narrow, bool asSigned) {
    Type *doubles = gang.vectorType(builder.getDoubleTy());
    const auto toDouble = [&](Value *value) {
      return builder.CreateCast(asSigned ? Instruction::SIToFP : Instruction::UIToFP,
                                builder.CreateTrunc(value, narrow), doubles);
    };
    Value *above = toDouble(dividend), *below = toDouble(divisor);
    Value *result = builder.CreateCast(asSigned ? Instruction::FPToSI : Instruction::FPToUI,
                                       builder.CreateFDiv(above, below), narrow);
    if (opcode == Instruction::SRem || opcode == Instruction::URem)
      result = builder.CreateSub(builder.CreateTrunc(dividend, narrow),
                                 builder.CreateMul(result, builder.CreateTrunc(divisor, narrow)));
    return builder.CreateZExt(result, dividend->getType());
  };
  if (division.getType()->getIntegerBitWidth() <= 32) {
    const auto *constant = dyn_cast<ConstantInt>(division.getOperand(1));
    if (constant && !constant->isZero() && !constant->isMinusOne())
      return builder.CreateBinOp(Instruction::BinaryOps(opcode), dividend, divisor);
    return throughDoubles(dividend->getType(), isSigned);
  }
  Value *isLarge =
      builder.CreateIsNotNull(builder.CreateLShr(builder.CreateOr(dividend, divisor), 31));
  return gang.choose(
      builder.CreateIsNull(gang.lanesWith(isLarge)),
      [&] { return Leaves{throughDoubles(gang.vectorType(builder.getInt32Ty()), true)}; },
      [&] { return gang.replicate(division); })[0];
}

/// Where the quotient is below the type's largest odd integer, its rounded value is the true one or
/// one more. The rest is then exact in a fused multiply-add.
static Value *remainderOfReals(Gang &gang, Instruction &division) {
  IRBuilder<> &builder = gang.builder;
  if (!gang.unit.hasFma)
    return gang.replicate(division)[0];
  Value *dividend = gang.vectorOf(division.getOperand(0));
  Value *above = builder.CreateUnaryIntrinsic(Intrinsic::fabs, dividend);
  Value *below =
      builder.CreateUnaryIntrinsic(Intrinsic::fabs, gang.vectorOf(division.getOperand(1)));
  const auto number = [&](double value) { return ConstantFP::get(above->getType(), value); };
  Value *quotient =
      builder.CreateUnaryIntrinsic(Intrinsic::trunc, builder.CreateFDiv(above, below));
  Value *isHard =
      builder.CreateFCmpUGE(quotient, number(division.getType()->isFloatTy() ? 0x1p23 : 0x1p52));
  isHard = builder.CreateOr(isHard, builder.CreateFCmpOEQ(below, number(INFINITY)));
  return gang.choose(
      builder.CreateIsNull(gang.lanesWith(isHard)),
      [&] {
        Value *rest = builder.CreateFMA(builder.CreateFNeg(quotient), below, above);
        Value *isShort = builder.CreateFCmpOLT(rest, number(0));
        rest = builder.CreateSelect(isShort, builder.CreateFAdd(rest, below), rest);
        return Leaves{builder.CreateCopySign(rest, dividend)};
      },
      [&] { return gang.replicate(division); })[0];
}

static Value *callIntrinsic(Gang &gang, IntrinsicInst &call) {
  SmallVector<Value *> arguments;
  for (const Use &argument : call.args())
    arguments.push_back(
        isVectorIntrinsicWithScalarOpAtArg(call.getIntrinsicID(), argument.getOperandNo(), nullptr)
            ? gang.baseOf(argument)
            : gang.vectorOf(argument));
  return gang.builder.CreateIntrinsic(gang.vectorType(call.getType()), call.getIntrinsicID(),
                                      arguments);
}

static Value *widenOperation(Gang &gang, Instruction &instruction) {
  IRBuilder<> &builder = gang.builder;
  if (auto *call = dyn_cast<IntrinsicInst>(&instruction))
    return callIntrinsic(gang, *call);
  const auto *address = dyn_cast<GetElementPtrInst>(&instruction);
  SmallVector<Value *> operands;
  for (Value *operand : instruction.operands())
    operands.push_back(address && gang.shapeOf(operand).isUniform() ? gang.baseOf(operand)
                                                                    : gang.vectorOf(operand));
  if (address) {
    Value *result = builder.CreateGEP(address->getSourceElementType(), operands[0],
                                      ArrayRef(operands).drop_front());
    return result->getType()->isVectorTy() ? result : gang.splat(result);
  }
  if (const auto *comparison = dyn_cast<CmpInst>(&instruction))
    return builder.CreateCmp(comparison->getPredicate(), operands[0], operands[1]);
  if (!instruction.isCast())
    return builder.CreateNAryOp(instruction.getOpcode(), operands);
  // Signed conversions are the ones that every processor has.
  const auto opcode = isa<UIToFPInst>(instruction) && instruction.hasNonNeg()
                          ? Instruction::SIToFP
                          : cast<CastInst>(instruction).getOpcode();
  return builder.CreateCast(opcode, operands[0], gang.vectorType(instruction.getType()));
}

Leaves widenArithmetic(Gang &gang, Instruction &instruction) {
  assert(hasVectorForm(instruction, gang.divergence));
  IRBuilder<> &builder = gang.builder;
  if (isa<ExtractValueInst, InsertValueInst, ExtractElementInst, InsertElementInst>(instruction))
    return accessMember(gang, instruction);
  if (isa<BitCastInst>(instruction))
    return regroupBits(gang, instruction);
  if (instruction.isIntDivRem())
    return {divide(gang, instruction)};
  if (instruction.getOpcode() == Instruction::FRem)
    return {remainderOfReals(gang, instruction)};
  Value *first = instruction.getOperand(0);
  if (isa<FreezeInst>(instruction))
    return map_to_vector<2>(gang.vectorsOf(first), [&](Value *leaf) { return gang.frozen(leaf); });
  if (isa<SelectInst>(instruction)) {
    Value *condition = gang.shapeOf(first).isUniform() ? gang.baseOf(first) : gang.vectorOf(first);
    Leaves results = gang.vectorsOf(instruction.getOperand(1));
    for (auto [result, other] : zip_equal(results, gang.vectorsOf(instruction.getOperand(2))))
      result = builder.CreateSelect(condition, result, other);
    return results;
  }
  Value *result = widenOperation(gang, instruction);
  if (auto *made = dyn_cast<Instruction>(result); made && isa<FPMathOperator>(instruction))
    made->copyFastMathFlags(&instruction);
  return {result};
}

} // namespace dpcxx::cpu
