#include "toolchains/targets/cpu/vectorizer/math_formulas.hpp"

#include <llvm/ADT/StringSwitch.h>

#include <cmath>

using namespace llvm;

namespace dpcxx::cpu {
namespace {

/// A number that is the sum of two, for more digits than one has.
template <typename T> struct Sum {
  T high, low;
};

constexpr Sum<double> LogOf2 = {numbers::ln2, 0x1.abc9e3b39803fp-56},
                      Log2OfE = {numbers::log2e, 0x1.777d0ffda0d24p-56},
                      Log2Of10 = {0x1.a934f0979a371p+1, 0x1.7f2495fb7fa6dp-53},
                      TwoThirdsLog2OfE = {0x1.ec709dc3a03fdp-1, 0x1.d27f05548af0cp-55};

class Formulas {
public:
  Formulas(IRBuilderBase &builder, ArrayRef<Value *> arguments, bool mayApproximate)
      : builder(builder), mayApproximate(mayApproximate), x(arguments.front()), y(arguments.back()),
        type(x->getType()), isFloat(type->getScalarType()->isFloatTy()),
        integer(type->getWithNewType(builder.getIntNTy(type->getScalarSizeInBits()))),
        fractionBits(isFloat ? 23 : 52), bias(isFloat ? 127 : 1023) {}

  Value *exp() { return exponential(x); }

  Value *exp2() { return plainExp2(x); }

  Value *exp10() { return preciseExp2(times(x, constant(Log2Of10))); }

  Value *expm1() {
    const auto [shifted, t] = reduce(x);
    Value *near = smallExpm1(t, /*extraTerms=*/1), *power = scale(number(1), shifted);
    // The power alone may overflow, but long before that the 1 does not count.
    Value *large = scale(add(near, number(1)), shifted);
    Value *small = fma(power, near, sub(power, number(1)));
    return withSignOfX(select(is(x, CmpInst::FCMP_OGT, fractionBits), large, small));
  }

  Value *log() { return naturalLogarithm(x, nullptr); }

  Value *log2() { return withEnds(x, plainLog2(x)); }

  Value *log1p() {
    Value *sum = add(x, number(1)), *isLarge = is(x, CmpInst::FCMP_OGT, 1);
    Value *lost = sub(select(isLarge, number(1), x), sub(sum, select(isLarge, x, number(1))));
    return withSignOfX(naturalLogarithm(sum, builder.CreateFDiv(lost, sum)));
  }

  /// The error before the last rounding is small enough that powers which fit the type are exact.
  /// The approximation is off by about 2 ULP for each doubling or halving in the result.
  Value *pow() {
    Value *size = builder.CreateUnaryIntrinsic(Intrinsic::fabs, x);
    Value *result =
        mayApproximate && isFloat
            ? plainExp2(mul(y, withEnds(size, plainLog2(size), /*mayBeNegative=*/false)))
            : preciseExp2(times(y, preciseLog2(size)));
    Value *isBaseOne = is(size, CmpInst::FCMP_OEQ, 1);
    result = select(builder.CreateOr(isBaseOne, is(y, CmpInst::FCMP_OEQ, 0)), number(1), result);

    Value *isWhole = isInteger(y), *isEven = isInteger(mul(y, number(0.5)));
    Value *isNegative = is(x, CmpInst::FCMP_OLT, 0);
    isNegative = builder.CreateAnd(isNegative, is(x, CmpInst::FCMP_OGT, -INFINITY));
    Value *ifWhole = select(isEven, result, withSignOfX(result));
    return select(isWhole, ifWhole, select(isNegative, ConstantFP::getQNaN(type), result));
  }

  Value *cbrt() {
    const auto [high, low] = preciseLog2(builder.CreateUnaryIntrinsic(Intrinsic::fabs, x));
    Value *third = mul(high, number(1.0 / 3));
    return withSignOfX(
        preciseExp2({third, mul(add(fma(third, number(-3), high), low), number(1.0 / 3))}));
  }

  /// For a positive x, exp(-x^2) (1 + u P(u)) 2 / (x + 2) with u = x / (x + 2).
  Value *erfc() {
    assert(isFloat);
    // Beyond this the result is zero. P interpolates at the Chebyshev nodes up to there, and is
    // good to 0.5 ULP.
    constexpr double End = 10.1;
    constexpr double P[] = {-1.25675833,  0.486485332,   0.211624056, -0.0979413837, -0.101720653,
                            0.0301610865, -0.0646675229, 0.155115023, -0.099675484,  0.0194500778};
    Value *size = builder.CreateUnaryIntrinsic(Intrinsic::fabs, x);
    size = select(is(size, CmpInst::FCMP_OGT, End), number(End), size);
    Value *inverse = builder.CreateFDiv(number(1), add(size, number(2))), *u = mul(size, inverse);
    Value *factor = fma(u, polynomial(P, u), number(1));
    factor = mul(factor, add(inverse, inverse));
    const auto [square, rest] = product(size, negative(size));
    factor = fma(factor, rest, factor);
    Value *result = mul(exponential(square), factor);
    Value *mirrored = sub(number(2), result);
    return select(is(x, CmpInst::FCMP_OLT, 0), mirrored, result);
  }

  /// In three factors. If one before the last is rounded, the result is zero or infinite anyway.
  Value *ldexp() {
    const auto clamp = [&](Value *exponent, int most) {
      exponent = builder.CreateBinaryIntrinsic(Intrinsic::smin, exponent,
                                               ConstantInt::getSigned(y->getType(), most));
      return builder.CreateBinaryIntrinsic(Intrinsic::smax, exponent,
                                           ConstantInt::getSigned(y->getType(), -most));
    };
    Value *last = clamp(y, bias - 1), *rest = clamp(builder.CreateSub(y, last), 2 * (bias - 1));
    Value *half = builder.CreateAShr(rest, 1), *result = x;
    for (Value *exponent : {half, builder.CreateSub(rest, half), last})
      result = mul(result, powerOfTwo(builder.CreateAdd(builder.CreateSExt(exponent, integer),
                                                        ConstantInt::get(integer, bias))));
    return result;
  }

private:
  Value *number(double value) const { return ConstantFP::get(type, value); }
  Value *add(Value *a, Value *b) { return builder.CreateFAdd(a, b); }
  Value *sub(Value *a, Value *b) { return builder.CreateFSub(a, b); }
  Value *mul(Value *a, Value *b) { return builder.CreateFMul(a, b); }
  Value *fma(Value *a, Value *b, Value *c) { return builder.CreateFMA(a, b, c); }
  Value *negative(Value *a) { return builder.CreateFNeg(a); }
  Value *select(Value *test, Value *a, Value *b) { return builder.CreateSelect(test, a, b); }
  Value *is(Value *a, CmpInst::Predicate predicate, double b) {
    return builder.CreateFCmp(predicate, a, number(b));
  }
  Value *isInteger(Value *a) {
    return builder.CreateFCmpOEQ(builder.CreateUnaryIntrinsic(Intrinsic::trunc, a), a);
  }
  Value *withSignOfX(Value *a) { return builder.CreateCopySign(a, x); }
  Value *bitsOf(Value *a) { return builder.CreateBitCast(a, integer); }
  Value *powerOfTwo(Value *biased) {
    return builder.CreateBitCast(builder.CreateShl(biased, fractionBits), type);
  }

  Sum<Value *> constant(Sum<double> value, double factor = 1) const {
    const double high = isFloat ? float(value.high) : value.high;
    return {number(factor * high), number(factor * (value.high - high + value.low))};
  }
  /// Exact, unless it overflows or underflows.
  Sum<Value *> product(Value *a, Value *b) {
    Value *high = mul(a, b);
    return {high, fma(a, b, negative(high))};
  }
  Sum<Value *> times(Value *a, Sum<Value *> b) {
    const auto [high, low] = product(a, b.high);
    return {high, fma(a, b.low, low)};
  }
  /// Exact if the first is the larger, or zero.
  Sum<Value *> total(Value *larger, Value *smaller) {
    Value *high = add(larger, smaller);
    return {high, sub(smaller, sub(high, larger))};
  }

  /// Horner's rule for the even and the odd powers apart, which halves the latency.
  Value *polynomial(ArrayRef<double> coefficients, Value *t, Value *square = nullptr) {
    square = square ? square : mul(t, t);
    Value *sums[2] = {};
    for (const size_t power : reverse(seq(coefficients.size()))) {
      Value *&sum = sums[power % 2], *coefficient = number(coefficients[power]);
      sum = sum ? fma(sum, square, coefficient) : coefficient;
    }
    return fma(sums[1], t, sums[0]);
  }

  // An exponential is 2^n exp(t), with an integer n and |t| at most log(2) / 2.

  /// Beyond these limits the result is zero or overflows anyway. A NaN passes them.
  Value *limit(Value *a, double perOctave) {
    const double least = -perOctave * (bias + fractionBits + 3), most = perOctave * (bias + 2);
    a = select(is(a, CmpInst::FCMP_OLT, least), number(least), a);
    return select(is(a, CmpInst::FCMP_OGT, most), number(most), a);
  }

  /// A sum with this is rounded to an integer, and has n + 2 bias in its low bits.
  Value *shifter() const { return number(std::ldexp(1.5, fractionBits) + 2 * bias); }

  /// The shifted n, and t.
  std::pair<Value *, Value *> reduce(Value *a) {
    a = limit(a, LogOf2.high);
    Value *shifted = fma(a, number(Log2OfE.high), shifter()), *n = sub(shifted, shifter());
    const auto [high, low] = constant(LogOf2, -1);
    return {shifted, fma(n, low, fma(n, high, a))};
  }

  /// Taylor's series of (exp(t) - 1 - t) / t^2. The first term that is left out is under 0.1 ULP.
  Value *exponentialTail(Value *t, Value *square, int extraTerms = 0) {
    SmallVector<double, 13> terms = {0.5};
    for (const int degree : seq_inclusive(3, (isFloat ? 7 : 13) + extraTerms))
      terms.push_back(terms.back() / degree);
    return polynomial(terms, t, square);
  }

  Value *smallExpm1(Value *t, int extraTerms = 0) {
    Value *square = mul(t, t);
    return fma(square, exponentialTail(t, square, extraTerms), t);
  }

  /// In two factors, each of which is a normal number, so that only the last product is rounded.
  Value *scale(Value *a, Value *shifted) {
    Value *both = bitsOf(shifted), *half = builder.CreateLShr(both, 1);
    for (Value *exponent : {half, builder.CreateSub(both, half)})
      a = mul(a, powerOfTwo(exponent));
    return a;
  }

  Value *exponential(Value *a) {
    const auto [shifted, t] = reduce(a);
    return scale(add(smallExpm1(t), number(1)), shifted);
  }

  Value *plainExp2(Value *a) {
    Value *limited = limit(a, 1), *shifted = add(limited, shifter());
    Value *t = mul(sub(limited, sub(shifted, shifter())), number(LogOf2.high));
    return scale(add(smallExpm1(t), number(1)), shifted);
  }

  /// The low part may be anything where the high one is out of range.
  Value *preciseExp2(Sum<Value *> a) {
    Value *limited = limit(a.high, 1), *shifted = add(limited, shifter());
    Value *low = select(builder.CreateFCmpOEQ(limited, a.high), a.low, number(0));
    const Sum<Value *> log2 = constant(LogOf2);
    const auto [t, rest] = times(sub(limited, sub(shifted, shifter())), log2);
    Value *square = mul(t, t), *tail = mul(square, exponentialTail(t, square));
    const auto [head, lost] = total(number(1), t);
    Value *correction = fma(low, log2.high, rest);
    correction = fma(correction, add(head, tail), lost);
    return scale(add(head, add(tail, correction)), shifted);
  }

  // A logarithm is n log(2) + log(1 + f), with 1 + f between the roots of 1/2 and 2. With
  // s = f / (2 + f), the second term is 2s + 2s^3/3 + 2s^5/5 + ...

  struct Mantissa {
    Value *n, *f, *s;
  };

  Mantissa split(Value *a) {
    Value *isTiny = is(a, CmpInst::FCMP_OLT, std::ldexp(1, 1 - bias));
    Value *normal = select(isTiny, mul(a, number(std::ldexp(1, fractionBits))), a);
    Value *lowest = bitsOf(number(numbers::inv_sqrt2));
    Value *bits = builder.CreateAdd(bitsOf(normal), builder.CreateSub(bitsOf(number(1)), lowest));
    Value *exponent =
        builder.CreateSIToFP(builder.CreateTrunc(builder.CreateLShr(bits, fractionBits),
                                                 integer->getWithNewBitWidth(32)),
                             type);
    Value *fraction = builder.CreateBitCast(
        builder.CreateAdd(builder.CreateAnd(bits, maskTrailingOnes<uint64_t>(fractionBits)),
                          lowest),
        type);
    Value *f = sub(fraction, number(1));
    return {sub(exponent, select(isTiny, number(bias + fractionBits), number(bias))), f,
            builder.CreateFDiv(f, add(fraction, number(1)))};
  }

  /// The series from the term with s^`first` to that with s^`last`, divided by s^`first`.
  Value *logarithmTail(Value *square, int first, int last, double factor = 1) {
    SmallVector<double, 10> terms;
    for (int degree = first; degree <= last; degree += 2)
      terms.push_back(factor * 2 / degree);
    return polynomial(terms, square);
  }

  /// 2s is f - sf, so the largest term is exact. The first that is left out is under 0.1 ULP.
  /// `addend` may be null.
  Value *smallLog1p(const Mantissa &mantissa, Value *addend) {
    const auto [n, f, s] = mantissa;
    Value *square = mul(s, s), *tail = logarithmTail(square, 3, isFloat ? 9 : 21);
    Value *rest = fma(square, tail, negative(f));
    return addend ? add(fma(s, rest, addend), f) : fma(s, rest, f);
  }

  Value *plainLog2(Value *a) {
    const Mantissa mantissa = split(a);
    return fma(smallLog1p(mantissa, nullptr), number(Log2OfE.high), mantissa.n);
  }

  Value *naturalLogarithm(Value *a, Value *addend) {
    const Mantissa mantissa = split(a);
    const auto [high, low] = constant(LogOf2);
    return withEnds(a, fma(mantissa.n, high, fma(mantissa.n, low, smallLog1p(mantissa, addend))));
  }

  /// Puts in the logarithms of what is not positive and finite.
  Value *withEnds(Value *a, Value *result, bool mayBeNegative = true) {
    result = select(is(a, CmpInst::FCMP_OEQ, 0), number(-INFINITY), result);
    if (mayBeNegative)
      result = select(is(a, CmpInst::FCMP_OLT, 0), ConstantFP::getQNaN(type), result);
    return select(is(a, CmpInst::FCMP_UEQ, INFINITY), a, result);
  }

  /// A power magnifies the error by up to the type's largest exponent. So the first term of the
  /// series has twice the digits, and for `double` the second too.
  Sum<Value *> preciseLog2(Value *size) {
    const auto [n, f, s] = split(size);
    const Sum<Value *> factor = constant(Log2OfE, 2);
    // What the division has left over, times 1 / (2 + f), which is (1 - s) / 2.
    Value *remainder = fma(s, number(-2), f);
    remainder = fma(negative(s), f, remainder);
    Value *lost = mul(remainder, fma(s, number(-Log2OfE.high), number(Log2OfE.high)));
    auto [high, low] = times(s, factor);
    Value *square = mul(s, s);
    low = add(low, fma(lost, square, lost));
    if (isFloat) {
      Value *tail = logarithmTail(square, 3, 11, Log2OfE.high);
      low = fma(mul(s, square), tail, low);
    } else {
      const Sum<Value *> cube = times(s, product(s, s)), third = constant(TwoThirdsLog2OfE);
      const Sum<Value *> term = times(cube.high, third), sum = total(high, term.high);
      low = add(add(low, sum.low), fma(cube.low, third.high, term.low));
      Value *tail = logarithmTail(square, 5, 23, Log2OfE.high);
      low = fma(mul(cube.high, square), tail, low);
      high = sum.high;
    }
    const Sum<Value *> rough = total(n, high), result = total(rough.high, add(rough.low, low));
    return {withEnds(size, result.high, /*mayBeNegative=*/false), result.low};
  }

  IRBuilderBase &builder;
  const bool mayApproximate;
  /// The arguments.
  Value *const x, *const y;
  Type *const type;
  const bool isFloat;
  Type *const integer;
  const int fractionBits, bias;
};

using Formula = Value *(Formulas::*)();

Formula formulaFor(StringRef function, const Type &type) {
  return StringSwitch<Formula>(function)
      .Case("cbrt", &Formulas::cbrt)
      .Case("erfc", type.getScalarType()->isFloatTy() ? &Formulas::erfc : nullptr)
      .Case("exp", &Formulas::exp)
      .Case("exp10", &Formulas::exp10)
      .Case("exp2", &Formulas::exp2)
      .Case("expm1", &Formulas::expm1)
      .Case("ldexp", &Formulas::ldexp)
      .Case("log", &Formulas::log)
      .Case("log1p", &Formulas::log1p)
      .Case("log2", &Formulas::log2)
      .Case("pow", &Formulas::pow)
      .Default(nullptr);
}

} // namespace

bool hasFormula(StringRef function, const Type &type) { return formulaFor(function, type); }

Value *emitFormula(IRBuilderBase &builder, StringRef function, ArrayRef<Value *> arguments,
                   bool mayApproximate) {
  return (Formulas(builder, arguments, mayApproximate).*
          formulaFor(function, *arguments[0]->getType()))();
}

} // namespace dpcxx::cpu
