#include "toolchains/targets/cpu/vectorizer/vector_math.hpp"

#include "toolchains/targets/cpu/vectorizer/math_formulas.hpp"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace dpcxx::cpu {

// libmvec has all these since glibc 2.35, and promises errors of at most 4 ULP. SYCL allows that
// for the first list. The second has a bound of 3, which the variants of up to 256 bits were
// measured to keep: the `float` exponential comes nearest, with 2.94. The third have none or too
// little room.
static constexpr StringLiteral Lenient[] = {"acos",  "acosh", "asin", "asinh", "atan", "atan2",
                                            "atanh", "cos",   "cosh", "erf",   "erfc", "hypot",
                                            "pow",   "sin",   "sinh", "tan",   "tanh"};
static constexpr StringLiteral Measured[] = {"exp2", "log2", "log10"};
static constexpr StringLiteral Strict[] = {"cbrt", "exp", "exp10", "expm1", "log", "log1p"};

/// It has only one right result, and is not in the library.
static constexpr StringRef Exact = "ldexp";

/// On a declaration: all versions must use the variant of 256 bits.
static constexpr StringLiteral Narrow = "dpcxx-narrow-math";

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

/// The C name of the callee for `double`, if it is in one of the lists.
static StringRef functionOf(const Instruction &instruction) {
  const auto *call = dyn_cast<CallInst>(&instruction);
  if (!call || (!call->getType()->isFloatTy() && !call->getType()->isDoubleTy()))
    return "";
  const Function *callee = call->getCalledFunction();
  if (!callee || !callee->isDeclaration() || !call->doesNotAccessMemory())
    return "";
  if (callee->getIntrinsicID() == Intrinsic::ldexp)
    return call->getArgOperand(1)->getType()->isIntegerTy(32) ? Exact : "";
  StringRef name = callee->getName();
  if (name.consume_front("llvm."))
    name = name.split('.').first;
  else if (call->getType()->isFloatTy() && !name.consume_back("f"))
    return "";
  const bool isListed =
      is_contained(Lenient, name) || is_contained(Measured, name) || is_contained(Strict, name);
  return isListed ? name : "";
}

bool isMath(const Instruction &instruction) {
  return !is_contained({StringRef(), Exact}, functionOf(instruction));
}

static std::string symbolOf(const CallInst &call) {
  return (functionOf(call) + (call.getType()->isFloatTy() ? "f" : "")).str();
}

static Function *declarePure(Module &module, StringRef symbol, Type *type, unsigned arity) {
  auto *signature = FunctionType::get(type, SmallVector<Type *>(arity, type), false);
  auto *function = cast<Function>(module.getOrInsertFunction(symbol, signature).getCallee());
  function->setDoesNotAccessMemory();
  function->setDoesNotThrow();
  function->setWillReturn();
  function->setSpeculatable();
  return function;
}

/// A square and a square root must stay cheap. So they are correctly rounded whether the exponent
/// is a constant or not.
static Value *withExactPowers(IRBuilderBase &builder, Value *x, Value *y, Value *general) {
  const auto number = [&](double value) { return ConstantFP::get(x->getType(), value); };
  Value *root = builder.CreateUnaryIntrinsic(Intrinsic::fabs,
                                             builder.CreateUnaryIntrinsic(Intrinsic::sqrt, x));
  root = builder.CreateSelect(builder.CreateFCmpOEQ(x, number(-INFINITY)), number(INFINITY), root);
  return builder.CreateSelect(
      builder.CreateFCmpOEQ(y, number(2)), builder.CreateFMul(x, x),
      builder.CreateSelect(builder.CreateFCmpOEQ(y, number(0.5)), root, general));
}

void hideMathFromFolding(Module &module) {
  std::vector<CallInst *> calls;
  // Through a pointer, one version may call a function of another.
  bool mayMixVersions = false;
  for (Function &function : module)
    for (Instruction &instruction : instructions(function))
      if (auto *call = dyn_cast<CallInst>(&instruction)) {
        mayMixVersions |= call->isIndirectCall();
        if (isMath(*call) && !call->hasApproxFunc())
          calls.push_back(call);
      }
  for (CallInst *call : calls) {
    const std::string symbol = symbolOf(*call);
    if (const GlobalValue *own = module.getNamedValue(symbol);
        own && (!own->isDeclaration() || own->getValueType() != call->getFunctionType()))
      continue;
    Function *callee = declarePure(module, symbol, call->getType(), call->arg_size());
    if (mayMixVersions)
      callee->addFnAttr(Narrow);
    IRBuilder<> builder(call);
    CallInst *hidden = builder.CreateCall(callee, SmallVector<Value *, 2>(call->args()));
    hidden->addFnAttr(Attribute::NoBuiltin);
    call->replaceAllUsesWith(
        functionOf(*call) == "pow"
            ? withExactPowers(builder, call->getArgOperand(0), call->getArgOperand(1), hidden)
            : hidden);
    call->eraseFromParent();
  }
}

VectorMath vectorMathFor(const Instruction &instruction, const VectorUnit &unit) {
  const StringRef name = functionOf(instruction);
  if (unit.hasFma && hasFormula(name, *instruction.getType()))
    return VectorMath::Formula;
  return !isMath(instruction) || !unit.hasMathLibrary ||
                 (is_contained(Strict, name) && !instruction.hasApproxFunc())
             ? VectorMath::None
             : VectorMath::Library;
}

static Value *callLibraryVariant(IRBuilderBase &builder, const CallInst &call,
                                 ArrayRef<Value *> arguments, const VectorUnit &unit) {
  const bool mayBeWide = !call.hasFnAttr(Narrow) && !is_contained(Measured, functionOf(call));
  const unsigned bits = mayBeWide ? unit.bits : std::min(unit.bits, 256U);
  const unsigned lanes = bits / call.getType()->getScalarSizeInBits();
  // The name in the x86 vector ABI.
  const char instructionSet = bits == 512 ? 'e' : bits == 256 ? 'd' : 'b';
  const std::string symbol = formatv("_ZGV{0}N{1}{2}_{3}", instructionSet, lanes,
                                     std::string(arguments.size(), 'v'), symbolOf(call));
  Function *variant = declarePure(*builder.GetInsertBlock()->getModule(), symbol,
                                  FixedVectorType::get(call.getType(), lanes), arguments.size());

  const unsigned count = cast<FixedVectorType>(arguments[0]->getType())->getNumElements();
  SmallVector<Value *> results;
  for (unsigned first = 0; first < count; first += lanes) {
    const auto positions = map_to_vector(
        seq(lanes), [&](unsigned lane) { return int(std::min(first + lane, count - 1)); });
    const auto parts = map_to_vector(
        arguments, [&](Value *whole) { return builder.CreateShuffleVector(whole, positions); });
    results.push_back(builder.CreateCall(variant, parts));
  }
  if (results.size() > 1)
    return concatenateVectors(builder, results);
  return builder.CreateShuffleVector(results[0], createSequentialMask(0, count, 0));
}

Value *callVectorMath(IRBuilderBase &builder, const CallInst &call, ArrayRef<Value *> arguments,
                      const VectorUnit &unit) {
  return vectorMathFor(call, unit) == VectorMath::Formula
             ? emitFormula(builder, functionOf(call), arguments, call.hasApproxFunc())
             : callLibraryVariant(builder, call, arguments, unit);
}

void lowerScalarMath(Function &function, const VectorUnit &unit) {
  bool passesVectors = false;
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    const VectorMath kind = vectorMathFor(instruction, unit);
    if (kind == VectorMath::None)
      continue;
    auto &call = cast<CallInst>(instruction);
    IRBuilder<> builder(&call);
    if (kind == VectorMath::Formula) {
      call.replaceAllUsesWith(emitFormula(
          builder, functionOf(call), SmallVector<Value *, 2>(call.args()), call.hasApproxFunc()));
    } else {
      const auto arguments = map_to_vector(
          call.args(), [&](Value *scalar) { return builder.CreateVectorSplat(1, scalar); });
      call.replaceAllUsesWith(builder.CreateExtractElement(
          callLibraryVariant(builder, call, arguments, unit), uint64_t(0)));
      passesVectors = true;
    }
    call.eraseFromParent();
  }
  if (passesVectors)
    useVectorUnit(function, unit);
}

} // namespace dpcxx::cpu
