#include "toolchains/targets/cpu/vectorizer/math_formulas.hpp"

#include <cmath>

using namespace llvm;

namespace dpcxx::cpu {
namespace {

class Formulas {
public:
  Formulas(IRBuilderBase &builder, Type *type)
      : builder(builder), type(type), isFloat(type->getScalarType()->isFloatTy()),
        integer(type->getWithNewType(builder.getIntNTy(type->getScalarSizeInBits()))),
        fractionBits(isFloat ? 23 : 52), bias(isFloat ? 127 : 1023),
        restOfLog2(isFloat ? numbers::ln2 - numbers::ln2f : 0x1.abc9e3b39803fp-56) {}

  /// 2^n exp(t), with an integer n and |t| at most log(2) / 2.
  Value *exponential(Value *x, Base base) {
    // Beyond these limits the result is zero or overflows anyway. A NaN passes them.
    const double unit = base == Base::E ? numbers::ln2 : 1;
    x = limit(x, CmpInst::FCMP_OLT, -unit * (bias + fractionBits + 3));
    x = limit(x, CmpInst::FCMP_OGT, unit * (bias + 2));
    // This sum is rounded to an integer, and has n + 2 bias in its low bits.
    Value *shifter = number(std::ldexp(1.5, fractionBits) + 2 * bias);
    Value *shifted = base == Base::E ? builder.CreateFMA(x, number(numbers::log2e), shifter)
                                     : builder.CreateFAdd(x, shifter);
    Value *n = builder.CreateFSub(shifted, shifter);
    Value *t = base == Base::E ? builder.CreateFMA(n, number(-restOfLog2),
                                                   builder.CreateFMA(n, number(-numbers::ln2), x))
                               : builder.CreateFMul(builder.CreateFSub(x, n), number(numbers::ln2));

    // Taylor's series. The first term that is left out is under 0.1 ULP.
    SmallVector<double, 12> terms = {0.5};
    for (const int degree : seq_inclusive(3, isFloat ? 7 : 13))
      terms.push_back(terms.back() / degree);
    Value *square = builder.CreateFMul(t, t);
    Value *result =
        builder.CreateFAdd(builder.CreateFMA(square, polynomial(terms, t, square), t), number(1));

    // In two factors, each of which is a normal number, so that only the last product is rounded.
    Value *both = builder.CreateBitCast(shifted, integer), *half = builder.CreateLShr(both, 1);
    for (Value *exponent : {half, builder.CreateSub(both, half)})
      result = builder.CreateFMul(
          result, builder.CreateBitCast(builder.CreateShl(exponent, fractionBits), type));
    return result;
  }

  /// n log(2) + log(1 + f), with 1 + f between the roots of 1/2 and 2.
  Value *logarithm(Value *x, Base base) {
    const auto compare = [&](CmpInst::Predicate predicate, double with) {
      return builder.CreateFCmp(predicate, x, number(with));
    };
    const auto bitsOf = [&](Value *value) { return builder.CreateBitCast(value, integer); };
    Value *isTiny = compare(CmpInst::FCMP_OLT, std::ldexp(1, 1 - bias));
    Value *normal =
        builder.CreateSelect(isTiny, builder.CreateFMul(x, number(std::ldexp(1, fractionBits))), x);
    Value *lowest = bitsOf(number(numbers::inv_sqrt2));
    Value *bits = builder.CreateAdd(bitsOf(normal), builder.CreateSub(bitsOf(number(1)), lowest));
    Value *exponent = builder.CreateTrunc(builder.CreateLShr(bits, fractionBits),
                                          integer->getWithNewBitWidth(32));
    Value *n =
        builder.CreateFSub(builder.CreateSIToFP(exponent, type),
                           builder.CreateSelect(isTiny, number(bias + fractionBits), number(bias)));
    Value *fraction = builder.CreateBitCast(
        builder.CreateAdd(builder.CreateAnd(bits, maskTrailingOnes<uint64_t>(fractionBits)),
                          lowest),
        type);

    // With s = f / (2 + f), log(1 + f) is 2s + 2s^3/3 + ..., and 2s is f - sf. So the largest term
    // is exact. The first that is left out is under 0.1 ULP.
    Value *f = builder.CreateFSub(fraction, number(1));
    Value *s = builder.CreateFDiv(f, builder.CreateFAdd(fraction, number(1)));
    SmallVector<double, 10> terms;
    for (const int k : seq_inclusive(1, isFloat ? 4 : 10))
      terms.push_back(2.0 / (2 * k + 1));
    Value *z = builder.CreateFMul(s, s);
    Value *rest =
        builder.CreateFMA(z, polynomial(terms, z, builder.CreateFMul(z, z)), builder.CreateFNeg(f));
    Value *result = builder.CreateFMA(s, rest, f);
    result = base == Base::Two
                 ? builder.CreateFMA(result, number(numbers::log2e), n)
                 : builder.CreateFMA(n, number(numbers::ln2),
                                     builder.CreateFMA(n, number(restOfLog2), result));

    result = builder.CreateSelect(compare(CmpInst::FCMP_OEQ, 0), number(-INFINITY), result);
    result = builder.CreateSelect(compare(CmpInst::FCMP_OLT, 0), ConstantFP::getQNaN(type), result);
    return builder.CreateSelect(compare(CmpInst::FCMP_UEQ, INFINITY), x, result);
  }

private:
  Value *number(double value) const { return ConstantFP::get(type, value); }

  Value *limit(Value *x, CmpInst::Predicate isBeyond, double bound) {
    return builder.CreateSelect(builder.CreateFCmp(isBeyond, x, number(bound)), number(bound), x);
  }

  /// Horner's rule for the even and the odd powers apart, which halves the latency.
  Value *polynomial(ArrayRef<double> coefficients, Value *x, Value *square) {
    Value *sums[2] = {};
    for (const size_t power : reverse(seq(coefficients.size()))) {
      Value *&sum = sums[power % 2], *coefficient = number(coefficients[power]);
      sum = sum ? builder.CreateFMA(sum, square, coefficient) : coefficient;
    }
    return builder.CreateFMA(sums[1], x, sums[0]);
  }

  IRBuilderBase &builder;
  Type *const type;
  const bool isFloat;
  Type *const integer;
  const int fractionBits, bias;
  /// What log(2) loses when it is rounded to the type.
  const double restOfLog2;
};

} // namespace

Value *emitExponential(IRBuilderBase &builder, Value *x, Base base) {
  return Formulas(builder, x->getType()).exponential(x, base);
}

Value *emitLogarithm(IRBuilderBase &builder, Value *x, Base base) {
  return Formulas(builder, x->getType()).logarithm(x, base);
}

} // namespace dpcxx::cpu
