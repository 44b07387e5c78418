#include "toolchains/targets/cpu/passes/vector_math.hpp"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/VFABIDemangler.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace dpcxx::cpu {

// In libmvec since glibc 2.35, with errors of at most 4 ULP. The list leaves out those for which
// SYCL allows less and glibc's own tests show that much: cbrt, log1p and exp10.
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

void offerVectorMath(Function &function, const TargetMachine &machine) {
  const Triple &triple = machine.getTargetTriple();
  if (triple.getArch() != Triple::x86_64 || !triple.isOSGlibc())
    return;
  struct Variant {
    char letter;
    unsigned bits;
  };
  const TargetSubtargetInfo &processor = *machine.getSubtargetImpl(function);
  SmallVector<Variant> variants = {{'b', 128}};
  if (processor.checkFeatures("+avx2"))
    variants.push_back({'d', 256});

  for (Instruction &instruction : instructions(function)) {
    auto *call = dyn_cast<CallInst>(&instruction);
    const std::string name = call ? vectorFunctionFor(*call) : "";
    if (name.empty())
      continue;
    const std::string parameters(call->arg_size(), 'v');
    SmallVector<std::string> mappings;
    for (const auto [letter, bits] : variants) {
      const unsigned lanes = bits / call->getType()->getScalarSizeInBits();
      const std::string symbol = formatv("_ZGV{0}N{1}{2}_{3}", letter, lanes, parameters, name);
      Type *vector = FixedVectorType::get(call->getType(), lanes);
      auto *type = FunctionType::get(vector, SmallVector<Type *>(call->arg_size(), vector), false);
      auto *variant =
          cast<Function>(function.getParent()->getOrInsertFunction(symbol, type).getCallee());
      variant->setDoesNotAccessMemory();
      variant->setDoesNotThrow();
      variant->setWillReturn();
      mappings.push_back(formatv("_ZGV_LLVM_N{0}{1}_{2}({3})", lanes, parameters,
                                 call->getCalledFunction()->getName(), symbol));
    }
    VFABI::setVectorVariantNames(call, mappings);
  }
}

} // namespace dpcxx::cpu
