// Each expansion works at any width, and may itself use intrinsics and odd integers.
#include "toolchains/targets/spirv/passes/instructions.hpp"
#include "toolchains/targets/spirv/passes/legalize.hpp"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/IntegerDivision.h>

using namespace llvm;

namespace dpcxx::spirv {
namespace {

/// The OpenCL.std instruction with the meaning and the operands of an intrinsic, or "".
StringRef openClName(Intrinsic::ID id) {
  switch (id) {
  case Intrinsic::fmuladd:
    return "mad";
  case Intrinsic::maxnum:
  case Intrinsic::maximumnum:
    return "fmax";
  case Intrinsic::minnum:
  case Intrinsic::minimumnum:
    return "fmin";
  case Intrinsic::powi:
    return "pown";
  case Intrinsic::nearbyint:
  case Intrinsic::roundeven:
    return "rint";
  default:
    const StringRef name = Intrinsic::getBaseName(id).drop_front(StringRef("llvm.").size());
    static constexpr StringRef Same[] = {
        "acos",  "asin", "atan",  "atan2", "ceil", "copysign", "cos", "cosh",  "exp",
        "exp10", "exp2", "fabs",  "floor", "fma",  "ldexp",    "log", "log10", "log2",
        "pow",   "rint", "round", "sin",   "sinh", "sqrt",     "tan", "tanh",  "trunc"};
    return is_contained(Same, name) ? name : "";
  }
}

bool hasNoEffect(const IntrinsicInst &call) {
  return (call.isAssumeLikeIntrinsic() && call.getIntrinsicID() != Intrinsic::ptr_annotation) ||
         is_contained({Intrinsic::donothing, Intrinsic::prefetch, Intrinsic::stacksave,
                       Intrinsic::stackrestore, Intrinsic::fake_use},
                      call.getIntrinsicID());
}

class Expander : IRBuilder<> {
public:
  Expander(Instruction &instruction, bool fastMath)
      : IRBuilder(&instruction), x(instruction.getOperand(0)),
        y(instruction.getNumOperands() > 1 ? instruction.getOperand(1) : nullptr),
        type(x->getType()), width(type->getScalarSizeInBits()), result(instruction.getType()),
        fastMath(fastMath) {}

  Value *openCl(StringRef name, ArrayRef<Value *> operands) {
    static constexpr StringRef Native[] = {"cos",   "exp",  "exp10", "exp2", "log",
                                           "log10", "log2", "sin",   "sqrt", "tan"};
    Type *valueType = operands.front()->getType();
    const bool isNative = fastMath && valueType->isFloatTy() && is_contained(Native, name);
    return emitInstruction(*this, (isNative ? "ocl_native_" : "ocl_") + name, valueType, operands);
  }

  /// Null for an intrinsic that has no expansion.
  Value *expand(IntrinsicInst &call) {
    const Intrinsic::ID id = call.getIntrinsicID();
    // PoCL's stops one ulp short of its limit.
    if (id == Intrinsic::tanh && type->isFloatTy()) {
      Value *isLarge = CreateFCmpOGT(openCl("fabs", x), number(10));
      Value *limit = openCl("copysign", {number(1), x});
      return CreateSelect(isLarge, limit, openCl("tanh", x));
    }
    // PoCL's overflows from 709.7827111 on, and the last finite result is that of 709.7827128.
    if (id == Intrinsic::exp && type->isDoubleTy()) {
      Value *isLarge = CreateFCmpOGT(x, number(709.78));
      Value *power = openCl("exp", CreateSelect(isLarge, CreateFSub(x, number(1)), x));
      return CreateFMul(power, CreateSelect(isLarge, number(numbers::e), number(1)));
    }
    if (const StringRef name = openClName(id); !name.empty())
      return openCl(name, SmallVector<Value *>(call.args()));
    if (auto *extreme = dyn_cast<MinMaxIntrinsic>(&call))
      return CreateSelect(CreateICmp(extreme->getPredicate(), x, y), x, y);
    if (auto *comparison = dyn_cast<CmpIntrinsic>(&call)) {
      Value *greater = CreateZExt(CreateICmp(comparison->getGTPredicate(), x, y), result);
      return CreateSub(greater, CreateZExt(CreateICmp(comparison->getLTPredicate(), x, y), result));
    }
    if (auto *checked = dyn_cast<BinaryOpIntrinsic>(&call))
      return checkedArithmetic(*checked);
    switch (id) {
    case Intrinsic::annotation:
    case Intrinsic::arithmetic_fence:
    case Intrinsic::canonicalize:
    case Intrinsic::expect:
    case Intrinsic::expect_with_probability:
    case Intrinsic::launder_invariant_group:
    case Intrinsic::ptr_annotation:
    case Intrinsic::strip_invariant_group:
      return x;
    case Intrinsic::ptrmask:
      return CreateIntToPtr(CreateAnd(CreatePtrToInt(x, y->getType()), y), type);
    case Intrinsic::abs: {
      Value *negated = CreateNeg(x);
      return CreateSelect(CreateIsNeg(x), negated, x);
    }
    case Intrinsic::ctlz:
    case Intrinsic::cttz:
    case Intrinsic::ctpop:
      return countBits(id);
    case Intrinsic::bswap:
    case Intrinsic::bitreverse:
      return reverse(id == Intrinsic::bswap ? 8 : 1);
    case Intrinsic::fshl:
    case Intrinsic::fshr:
      return funnelShift(id == Intrinsic::fshl, call.getArgOperand(2));
    default:
      return type->isFloatingPointTy() ? expandFloating(id) : nullptr;
    }
  }

  /// Rounds once: the bits that do not fit in a word only say whether any is set.
  Value *wideToFloating(bool isSigned) {
    Value *magnitude = isSigned ? CreateBinaryIntrinsic(Intrinsic::abs, x, getFalse()) : x;
    Value *zeros = CreateBinaryIntrinsic(Intrinsic::ctlz, magnitude, getFalse());
    Value *excess = CreateBinaryIntrinsic(Intrinsic::usub_sat, integer(width - 64), zeros);
    Value *top = CreateLShr(magnitude, excess);
    Value *sticky = CreateZExt(CreateICmpNE(CreateShl(top, excess), magnitude), type);
    Value *word = CreateUIToFP(CreateTrunc(CreateOr(top, sticky), getInt64Ty()), result);
    Value *value = openCl("ldexp", {word, CreateTrunc(excess, getInt32Ty())});
    Value *negated = CreateFNeg(value);
    return isSigned ? CreateSelect(CreateIsNeg(x), negated, value) : value;
  }

  Value *floatingToWide() {
    Value *rest = openCl("fabs", x), *value = ConstantInt::get(result, 0);
    for (int low = (static_cast<int>(result->getIntegerBitWidth()) - 1) / 64 * 64; low >= 0;
         low -= 64) {
      Value *word = openCl("trunc", openCl("ldexp", {rest, getInt32(-low)}));
      rest = CreateFSub(rest, openCl("ldexp", {word, getInt32(low)}));
      value = CreateOr(CreateShl(CreateZExt(CreateFPToUI(word, getInt64Ty()), result), low), value);
    }
    Value *negated = CreateNeg(value);
    return CreateSelect(CreateFCmpOLT(x, number(0)), negated, value);
  }

private:
  Value *integer(uint64_t value) {
    return ConstantInt::get(type, APInt(64, value).zextOrTrunc(width));
  }
  Value *number(double value) { return ConstantFP::get(type, value); }
  Value *bitsOf(Value *value) { return CreateBitCast(value, getIntNTy(width)); }

  Value *pair(Value *first, Value *second) {
    return CreateInsertValue(CreateInsertValue(PoisonValue::get(result), first, 0), second, 1);
  }

  Value *checkedArithmetic(BinaryOpIntrinsic &call) {
    const Instruction::BinaryOps operation = call.getBinaryOp();
    const bool isSigned = call.isSigned(), isAdd = operation == Instruction::Add;
    Value *value = CreateBinOp(operation, x, y), *overflows = nullptr;
    if (operation == Instruction::Mul) {
      Type *wide = getIntNTy(2 * width);
      Value *left = CreateIntCast(x, wide, isSigned);
      Value *exact = CreateMul(left, CreateIntCast(y, wide, isSigned));
      overflows = CreateICmpNE(exact, CreateIntCast(value, wide, isSigned));
    } else if (isSigned) {
      Value *signChanged = CreateXor(value, x);
      overflows = CreateIsNeg(CreateAnd(signChanged, CreateXor(y, isAdd ? value : x)));
    } else {
      overflows = isAdd ? CreateICmpULT(value, x) : CreateICmpULT(x, y);
    }
    if (isa<WithOverflowInst>(call))
      return pair(value, overflows);
    Value *limit = isSigned ? CreateXor(CreateAShr(x, width - 1), APInt::getSignedMaxValue(width))
                            : getInt(isAdd ? APInt::getAllOnes(width) : APInt::getZero(width));
    return CreateSelect(overflows, limit, value);
  }

  Value *countBits(Intrinsic::ID id) {
    const unsigned step = width <= 32 ? 32 : 64, padded = alignTo(width, step);
    Type *word = getIntNTy(step);
    Value *bits = CreateZExt(x, getIntNTy(padded));
    // Padding with ones, on the side that is counted last, stops the count at the width.
    if (id == Intrinsic::ctlz && padded != width)
      bits =
          CreateOr(CreateShl(bits, padded - width), APInt::getLowBitsSet(padded, padded - width));
    if (id == Intrinsic::cttz)
      bits = CreateOr(bits, APInt::getHighBitsSet(padded, padded - width));
    Value *total = nullptr;
    for (unsigned i = 0; i < padded; i += step) {
      Value *part =
          CreateTrunc(CreateLShr(bits, id == Intrinsic::cttz ? padded - step - i : i), word);
      Value *count = openCl(id == Intrinsic::ctpop  ? "popcount"
                            : id == Intrinsic::ctlz ? "clz"
                                                    : "ctz",
                            part);
      if (total && id != Intrinsic::ctpop)
        total = CreateSelect(CreateIsNull(part), total, ConstantInt::get(word, 0));
      total = total ? CreateAdd(total, count) : count;
    }
    return CreateZExtOrTrunc(total, type);
  }

  /// Reverses the order of the groups of `unit` bits, by swapping ever smaller halves.
  Value *reverse(unsigned unit) {
    const unsigned padded = PowerOf2Ceil(width);
    Value *bits = CreateZExt(x, getIntNTy(padded));
    for (unsigned half = padded / 2; half >= unit; half /= 2) {
      const APInt low = APInt::getSplat(padded, APInt::getLowBitsSet(2 * half, half));
      Value *raised = CreateShl(CreateAnd(bits, low), half);
      bits = CreateOr(raised, CreateAnd(CreateLShr(bits, half), low));
    }
    return CreateTrunc(CreateLShr(bits, padded - width), type);
  }

  Value *funnelShift(bool isLeft, Value *amount) {
    amount =
        isPowerOf2_32(width) ? CreateAnd(amount, width - 1) : CreateURem(amount, integer(width));
    Value *rest = CreateSub(integer(width - 1), amount);
    Value *high = isLeft ? CreateShl(x, amount) : CreateShl(CreateShl(x, 1), rest);
    return CreateOr(high, isLeft ? CreateLShr(CreateLShr(y, 1), rest) : CreateLShr(y, amount));
  }

  /// Each class is a range of the bits of the magnitude.
  Value *isInClass(FPClassTest classes) {
    const fltSemantics &format = type->getFltSemantics();
    const APInt infinity = APFloat::getInf(format).bitcastToAPInt();
    const APInt normal = APFloat::getSmallestNormalized(format).bitcastToAPInt();
    const APInt quiet = APFloat::getQNaN(format).bitcastToAPInt(), sign = APInt::getSignMask(width);
    const APInt zero(width, 0);
    const std::tuple<FPClassTest, APInt, APInt> ranges[] = {
        {fcZero, zero, zero + 1},      {fcSubnormal, zero + 1, normal},
        {fcNormal, normal, infinity},  {fcInf, infinity, infinity + 1},
        {fcSNan, infinity + 1, quiet}, {fcQNan, quiet, sign}};
    Value *bits = bitsOf(x), *found = getFalse();
    for (const auto &[both, begin, end] : ranges) {
      const FPClassTest wanted = classes & both;
      if (wanted == fcNone)
        continue;
      Value *tested = wanted == both          ? CreateAnd(bits, ~sign)
                      : (wanted & fcNegative) ? CreateXor(bits, sign)
                                              : bits;
      found = CreateOr(CreateICmpULT(CreateSub(tested, getInt(begin)), getInt(end - begin)), found);
    }
    return found;
  }

  Value *saturate(bool isSigned) {
    const unsigned bits = result->getIntegerBitWidth();
    const double limit = std::ldexp(1, static_cast<int>(bits) - isSigned);
    Value *value = isSigned ? CreateFPToSI(x, result) : CreateFPToUI(x, result);
    value = CreateSelect(CreateFCmpOLE(x, number(isSigned ? -limit : 0)),
                         getInt(isSigned ? APInt::getSignedMinValue(bits) : APInt::getZero(bits)),
                         value);
    value = CreateSelect(
        CreateFCmpOGE(x, number(limit)),
        getInt(isSigned ? APInt::getSignedMaxValue(bits) : APInt::getAllOnes(bits)), value);
    return CreateSelect(CreateFCmpUNO(x, x), getIntN(bits, 0), value);
  }

  Value *expandFloating(Intrinsic::ID id) {
    switch (id) {
    case Intrinsic::is_fpclass:
      return isInClass(static_cast<FPClassTest>(cast<ConstantInt>(y)->getZExtValue()));
    case Intrinsic::fptosi_sat:
    case Intrinsic::fptoui_sat:
      return saturate(id == Intrinsic::fptosi_sat);
    case Intrinsic::lround:
    case Intrinsic::llround:
      return CreateFPToSI(openCl("round", x), result);
    case Intrinsic::lrint:
    case Intrinsic::llrint:
      return CreateFPToSI(openCl("rint", x), result);
    case Intrinsic::sincos: {
      Value *sine = openCl("sin", x);
      return pair(sine, openCl("cos", x));
    }
    case Intrinsic::modf: {
      Value *whole = openCl("trunc", x), *difference = CreateFSub(x, whole);
      return pair(openCl("copysign", {CreateSelect(isInClass(fcInf), number(0), difference), x}),
                  whole);
    }
    case Intrinsic::frexp: {
      Value *exponent =
          CreateAdd(emitInstruction(*this, "ocl_ilogb", getInt32Ty(), x), getInt32(1));
      exponent = CreateSelect(isInClass(fcNormal | fcSubnormal), exponent, getInt32(0));
      return pair(openCl("ldexp", {x, CreateNeg(exponent)}), exponent);
    }
    case Intrinsic::maximum:
    case Intrinsic::minimum: {
      const bool isMaximum = id == Intrinsic::maximum;
      // Equal numbers differ at most in the sign of zero.
      Value *left = bitsOf(x), *right = bitsOf(y);
      Value *tie = CreateBitCast(isMaximum ? CreateAnd(left, right) : CreateOr(left, right), type);
      Value *value = openCl(isMaximum ? "fmax" : "fmin", {x, y});
      value = CreateSelect(CreateFCmpOEQ(x, y), tie, value);
      return CreateSelect(CreateFCmpUNO(x, y), ConstantFP::getQNaN(type), value);
    }
    default:
      return nullptr;
    }
  }

  /// The first two operands.
  Value *x, *y;
  Type *type;
  unsigned width;
  Type *result;
  bool fastMath;
};

bool isWide(const Type *type) { return type->isIntegerTy() && type->getIntegerBitWidth() > 64; }

/// Says whether it changed the instruction.
bool lower(Instruction &instruction, bool fastMath) {
  auto *call = dyn_cast<IntrinsicInst>(&instruction);
  if (call && hasNoEffect(*call)) {
    replace(*call, call->use_empty() ? nullptr : PoisonValue::get(call->getType()));
    return true;
  }
  if (instruction.isIntDivRem() && isWide(instruction.getType())) {
    auto *division = cast<BinaryOperator>(&instruction);
    const bool isQuotient =
        is_contained({Instruction::UDiv, Instruction::SDiv}, division->getOpcode());
    return isQuotient ? expandDivision(division) : expandRemainder(division);
  }
  Value *replacement = nullptr;
  if (call)
    replacement = Expander(*call, fastMath).expand(*call);
  else if (instruction.getOpcode() == Instruction::FRem)
    replacement = Expander(instruction, fastMath)
                      .openCl("fmod", SmallVector<Value *>(instruction.operands()));
  else if (isa<SIToFPInst, UIToFPInst>(instruction) && isWide(instruction.getOperand(0)->getType()))
    replacement = Expander(instruction, fastMath).wideToFloating(isa<SIToFPInst>(instruction));
  else if (isa<FPToSIInst, FPToUIInst>(instruction) && isWide(instruction.getType()))
    replacement = Expander(instruction, fastMath).floatingToWide();
  if (replacement)
    replace(instruction, replacement);
  return replacement != nullptr;
}

} // namespace

Error lowerIntrinsics(Function &function, bool fastMath) {
  for (bool changed = true; changed;) {
    changed = false;
    removeFreezes(function);
    for (Instruction *instruction : collect(function))
      changed |= lower(*instruction, fastMath);
  }
  for (CallInst *call : collect<CallInst>(function))
    if (isa<IntrinsicInst>(call) || !call->getCalledFunction())
      return cannotExpress(*call);
  return Error::success();
}

} // namespace dpcxx::spirv
