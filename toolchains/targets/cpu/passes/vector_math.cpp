#include "toolchains/targets/cpu/passes/vector_math.hpp"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/VFABIDemangler.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace dpcxx::cpu {

// In libmvec since glibc 2.35, with errors of at most 4 ULP. SYCL allows less for some, so the list
// leaves out cbrt, log1p and exp10, and `logf`, which reaches 3.9, goes through the double
// function. tests/device/math_accuracy.cpp measures the others.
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
  const unsigned lanes = variant.bits / element->getScalarSizeInBits();
  return declarePure(
      module,
      formatv("_ZGV{0}N{1}{2}_{3}", variant.letter, lanes, std::string(arity, 'v'), name).str(),
      FixedVectorType::get(element, lanes), arity);
}

/// `logf` for a vector, as the `double` function of each half of it.
static Function *preciseLogarithm(Function &caller, Variant variant) {
  Module &module = *caller.getParent();
  IRBuilder<> builder(module.getContext());
  const unsigned lanes = variant.bits / 32;
  auto *vector = FixedVectorType::get(builder.getFloatTy(), lanes);
  Function *function = declarePure(module, formatv("dpcxx.logf.v{0}", lanes).str(), vector, 1);
  if (!function->isDeclaration())
    return function;
  function->setLinkage(GlobalValue::InternalLinkage);
  // These decide in which registers vectors are passed.
  for (const StringRef kind : {"target-cpu", "target-features"})
    if (caller.hasFnAttribute(kind))
      function->addFnAttr(caller.getFnAttribute(kind));

  Function *wide = fromLibrary(module, variant, "log", builder.getDoubleTy(), 1);
  builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", function));
  SmallVector<Value *, 2> halves;
  for (const unsigned first : {0U, lanes / 2}) {
    Value *half =
        builder.CreateShuffleVector(function->getArg(0), createSequentialMask(first, lanes / 2, 0));
    halves.push_back(builder.CreateCall(wide, builder.CreateFPExt(half, wide->getReturnType())));
  }
  builder.CreateRet(builder.CreateFPTrunc(concatenateVectors(builder, halves), vector));
  return function;
}

void offerVectorMath(Function &function, const TargetMachine &machine) {
  const Triple &triple = machine.getTargetTriple();
  if (triple.getArch() != Triple::x86_64 || !triple.isOSGlibc())
    return;
  const TargetSubtargetInfo &processor = *machine.getSubtargetImpl(function);
  SmallVector<Variant> variants = {{'b', 128}};
  if (processor.checkFeatures("+avx2"))
    variants.push_back({'d', 256});

  for (Instruction &instruction : instructions(function)) {
    auto *call = dyn_cast<CallInst>(&instruction);
    const std::string name = call ? vectorFunctionFor(*call) : "";
    if (name.empty())
      continue;
    SmallVector<std::string> mappings;
    for (const Variant variant : variants) {
      const Function *vector = name == "logf" && !call->hasApproxFunc()
                                   ? preciseLogarithm(function, variant)
                                   : fromLibrary(*function.getParent(), variant, name,
                                                 call->getType(), call->arg_size());
      mappings.push_back(formatv("_ZGV_LLVM_N{0}{1}_{2}({3})",
                                 variant.bits / call->getType()->getScalarSizeInBits(),
                                 std::string(call->arg_size(), 'v'),
                                 call->getCalledFunction()->getName(), vector->getName()));
    }
    VFABI::setVectorVariantNames(call, mappings);
  }
}

} // namespace dpcxx::cpu
