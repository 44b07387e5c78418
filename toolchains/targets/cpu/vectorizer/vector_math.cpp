#include "toolchains/targets/cpu/vectorizer/vector_math.hpp"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace dpcxx::cpu {

// In libmvec since glibc 2.35, with errors of at most 4 ULP. SYCL allows less for some, so the list
// leaves out cbrt, log1p and exp10, and `callVariant` makes exceptions. Of the rest, the `float`
// exponential comes nearest to its bound of 3, with 2.94.
static constexpr StringLiteral VectorFunctions[] = {
    "acos",  "acosh", "asin", "asinh", "atan", "atan2", "atanh", "cos",
    "cosh",  "erf",   "erfc", "exp",   "exp2", "expm1", "hypot", "log",
    "log10", "log2",  "pow",  "sin",   "sinh", "tan",   "tanh"};

void markMathPure(Module &module) {
  const TargetLibraryInfoImpl implementation(module.getTargetTriple());
  const TargetLibraryInfo library(implementation);
  for (Function &function : module) {
    LibFunc known;
    if (!function.isDeclaration() || !library.getLibFunc(function, known) ||
        !function.getReturnType()->isFloatingPointTy() ||
        any_of(function.args(), [](Argument &value) { return value.getType()->isPointerTy(); }))
      continue;
    function.setDoesNotAccessMemory();
    function.setDoesNotThrow();
    function.setWillReturn();
  }
}

/// The C name of the callee, if libmvec has it.
static std::string vectorFunctionFor(const CallInst &call) {
  const Function *callee = call.getCalledFunction();
  const bool isFloat = call.getType()->isFloatTy();
  if (!callee || !callee->isDeclaration() || (!isFloat && !call.getType()->isDoubleTy()))
    return "";
  StringRef name = callee->getName();
  if (name.consume_front("llvm."))
    name = name.split('.').first;
  else if (isFloat && !name.consume_back("f"))
    return "";
  return is_contained(VectorFunctions, name) ? name.str() + (isFloat ? "f" : "") : "";
}

namespace {
/// An instruction set of the x86 vector ABI.
struct Variant {
  char letter;
  unsigned bits;

  unsigned lanesOf(const Type *element) const { return bits / element->getScalarSizeInBits(); }
};
} // namespace

static Function *declarePure(Module &module, StringRef symbol, Type *vector, unsigned arity) {
  auto *type = FunctionType::get(vector, SmallVector<Type *>(arity, vector), false);
  auto *function = cast<Function>(module.getOrInsertFunction(symbol, type).getCallee());
  function->setDoesNotAccessMemory();
  function->setDoesNotThrow();
  function->setWillReturn();
  return function;
}

static Function *fromLibrary(Module &module, Variant variant, StringRef name, Type *element,
                             unsigned arity) {
  const unsigned lanes = variant.lanesOf(element);
  return declarePure(
      module,
      formatv("_ZGV{0}N{1}{2}_{3}", variant.letter, lanes, std::string(arity, 'v'), name).str(),
      FixedVectorType::get(element, lanes), arity);
}

/// `logf`, as the `double` function of each half of the vector.
static Value *emitLogarithm(IRBuilder<> &builder, Value *x, Variant variant) {
  Function *wide =
      fromLibrary(*builder.GetInsertBlock()->getModule(), variant, "log", builder.getDoubleTy(), 1);
  const unsigned count = variant.bits / 64;
  SmallVector<Value *, 2> halves;
  for (const unsigned first : {0U, count}) {
    Value *half = builder.CreateShuffleVector(x, createSequentialMask(first, count, 0));
    halves.push_back(builder.CreateCall(wide, builder.CreateFPExt(half, wide->getReturnType())));
  }
  return builder.CreateFPTrunc(concatenateVectors(builder, halves), x->getType());
}

/// `exp`, as 2^t (1 + rest) with t near x / log 2. The rest, x - t log 2, is what rounding t lost.
/// The limits keep 2^t and the rest finite, and lie where the result is zero or overflows anyway.
static Value *emitExponential(IRBuilder<> &builder, Value *x, Variant variant) {
  constexpr double Log2 = numbers::ln2, RestOfLog2 = 0x1.abc9e3b39803fp-56;
  const auto number = [&](double value) { return ConstantFP::get(x->getType(), value); };
  const auto limit = [&](Value *value, CmpInst::Predicate beyond, double bound) {
    return builder.CreateSelect(builder.CreateFCmp(beyond, value, number(bound)), number(bound),
                                value);
  };
  x = limit(limit(x, CmpInst::FCMP_OLT, -750), CmpInst::FCMP_OGT, 710);
  Value *t =
      limit(builder.CreateFMul(x, number(numbers::log2e)), CmpInst::FCMP_OGT, 0x1.fffffffffffffp9);
  Value *rest = builder.CreateFMA(t, number(-RestOfLog2), builder.CreateFMA(t, number(-Log2), x));
  Value *power = builder.CreateCall(fromLibrary(*builder.GetInsertBlock()->getModule(), variant,
                                                "exp2", builder.getDoubleTy(), 1),
                                    t);
  return builder.CreateFMA(power, rest, power);
}

// SYCL allows 3 ULP for each of the exceptions here and in `hasVectorMath`: the library's `logf`
// reaches 3.9, its `exp` 3.1, and its `expm1` leaves too little room at 2.9.
static Value *callVariant(IRBuilder<> &builder, const CallInst &call, ArrayRef<Value *> arguments,
                          Variant variant) {
  const std::string name = vectorFunctionFor(call);
  if (!call.hasApproxFunc() && name == "logf")
    return emitLogarithm(builder, arguments[0], variant);
  if (!call.hasApproxFunc() && name == "exp")
    return emitExponential(builder, arguments[0], variant);
  return builder.CreateCall(fromLibrary(*builder.GetInsertBlock()->getModule(), variant, name,
                                        call.getType(), arguments.size()),
                            arguments);
}

bool hasVectorMath(const Instruction &instruction, const VectorUnit &unit) {
  const auto *call = dyn_cast<CallInst>(&instruction);
  if (!call || !unit.hasMathLibrary || !call->doesNotAccessMemory())
    return false;
  const std::string name = vectorFunctionFor(*call);
  return !name.empty() &&
         (call->hasApproxFunc() || (name != "expm1" && (name != "exp" || unit.hasFma)));
}

Value *callVectorMath(IRBuilder<> &builder, const CallInst &call, ArrayRef<Value *> arguments,
                      const VectorUnit &unit) {
  const Variant variant = unit.bits >= 256 ? Variant{'d', 256} : Variant{'b', 128};
  const unsigned count = cast<FixedVectorType>(arguments[0]->getType())->getNumElements();
  const unsigned lanes = variant.lanesOf(call.getType());
  SmallVector<Value *> results;
  for (unsigned first = 0; first < count; first += lanes) {
    const auto positions = map_to_vector(
        seq(lanes), [&](unsigned lane) { return int(std::min(first + lane, count - 1)); });
    const auto parts = map_to_vector(
        arguments, [&](Value *whole) { return builder.CreateShuffleVector(whole, positions); });
    results.push_back(callVariant(builder, call, parts, variant));
  }
  if (results.size() > 1)
    return concatenateVectors(builder, results);
  return builder.CreateShuffleVector(results[0], createSequentialMask(0, count, 0));
}

} // namespace dpcxx::cpu
