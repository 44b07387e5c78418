#include "toolchains/targets/spirv/passes/legalize.hpp"

#include "toolchains/device/passes/image_tools.hpp"
#include "toolchains/targets/spirv/passes/instructions.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;

namespace dpcxx::spirv {

static void inlineIllegalSignatures(Module &module) {
  for (Function &function : module) {
    const bool isLegal = all_of(function.getFunctionType()->subtypes(), [](const Type *type) {
      return type->isVoidTy() || isLegalScalar(type);
    });
    if (isLegal || function.isDeclaration())
      continue;
    function.removeFnAttr(Attribute::NoInline);
    function.addFnAttr(Attribute::AlwaysInline);
    for (User *user : function.users())
      if (auto *call = dyn_cast<CallInst>(user))
        call->removeFnAttr(Attribute::NoInline);
  }
}

static void expandConstantExpressions(Function &function) {
  SmallSetVector<llvm::Constant *, 8> expressions;
  for (Instruction &instruction : instructions(function))
    for (Value *operand : instruction.operands())
      if (auto *expression = dyn_cast<ConstantExpr>(operand))
        expressions.insert(expression);
  // One that another contains is expanded along with it.
  if (!expressions.empty() &&
      convertUsersOfConstantsToInstructions(expressions.getArrayRef(), &function, false, true))
    expandConstantExpressions(function);
}

/// SPIR-V has no `freeze`, so an undefined value must not reach a driver's optimiser.
static void defineUndefinedValues(Function &function) {
  for (FreezeInst *freeze : collect<FreezeInst>(function)) {
    if (auto *source = dyn_cast<Instruction>(freeze->getOperand(0)))
      source->dropPoisonGeneratingFlags();
    replace(*freeze, freeze->getOperand(0));
  }
  for (Instruction &instruction : instructions(function))
    for (Use &operand : instruction.operands())
      if (isa<UndefValue>(operand))
        operand = llvm::Constant::getNullValue(operand->getType());
}

/// Scopes and semantics must be constants. The strongest serve for any.
static void fixAtomicOperands(Function &function) {
  for (CallInst *call : collect<CallInst>(function)) {
    const StringRef name =
        call->getCalledFunction() ? instructionName(*call->getCalledFunction()) : "";
    if (!name.starts_with("Atomic") && name != "MemoryBarrier")
      continue;
    const unsigned scope = name == "MemoryBarrier" ? 0 : 1;
    const unsigned last = scope + (name == "AtomicCompareExchange" ? 2 : 1);
    for (unsigned i = scope; i <= last; ++i)
      if (Use &operand = call->getArgOperandUse(i); !isa<ConstantInt>(operand))
        operand =
            ConstantInt::get(operand->getType(), i == scope ? WidestScope : StrongestSemantics);
  }
}

/// In SPIR-V a block comes after those that dominate it.
static void sortBlocks(Function &function) {
  removeUnreachableBlocks(function);
  BasicBlock *previous = nullptr;
  for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&function)) {
    if (previous)
      block->moveAfter(previous);
    previous = block;
  }
}

static Error forEachFunction(Module &module, function_ref<Error(Function &)> run) {
  for (Function &function : module)
    if (!function.isDeclaration())
      if (Error error = run(function))
        return error;
  return Error::success();
}

/// LLVM's own pass expands only the reductions of vectors whose length is a power of two.
static void expandRemainingReductions(Function &function) {
  for (IntrinsicInst *call : collect<IntrinsicInst>(function)) {
    const StringRef name = call->getCalledFunction()->getName();
    if (!name.starts_with("llvm.vector.reduce."))
      continue;
    IRBuilder<> builder(call);
    const Intrinsic::ID id = call->getIntrinsicID();
    const auto combine = [&](Value *left, Value *right) {
      if (name.contains("min") || name.contains("max"))
        return builder.CreateBinaryIntrinsic(getMinMaxReductionIntrinsicOp(id), left, right);
      return builder.CreateNAryOp(getArithmeticReductionInstruction(id), {left, right});
    };
    // Sums and products of floats have a first term as well.
    Value *result = call->arg_size() == 2 ? call->getArgOperand(0) : nullptr;
    Value *vector = call->getArgOperand(call->arg_size() - 1);
    for (unsigned lane = 0; lane < cast<FixedVectorType>(vector->getType())->getNumElements();
         ++lane) {
      Value *element = builder.CreateExtractElement(vector, lane);
      result = result ? combine(result, element) : element;
    }
    replace(*call, result);
  }
}

/// Leaves scalars only, in structured control flow.
static Error scalarize(Module &module) {
  inlineIllegalSignatures(module);
  if (Error error = runPasses(module, nullptr,
                              "always-inline,globaldce,function(lower-constant-intrinsics,"
                              "scalarize-masked-mem-intrin,expand-reductions,simplifycfg)"))
    return error;
  for (Function &function : module) {
    expandRemainingReductions(function);
    splitAggregates(function);
    splitVectorCasts(function);
  }
  return runPasses(module, nullptr,
                   "function(scalarizer<load-store;variable-insert-extract>,lower-switch,"
                   "fix-irreducible,dce)");
}

Error legalize(Module &module, bool fastMath) {
  if (Error error = scalarize(module))
    return error;
  flattenGlobals(module);
  if (Error error = forEachFunction(module, [&](Function &function) {
        lowerMemoryOperations(function);
        if (Error error = lowerIntrinsics(function, fastMath))
          return error;
        removeUnreachableBlocks(function);
        splitAggregates(function);
        expandConstantExpressions(function);
        defineUndefinedValues(function);
        flattenAddresses(function);
        return legalizeIntegers(function);
      }))
    return error;
  // These two only remove instructions, so they keep the IR legal.
  if (Error error = runPasses(module, nullptr, "function(early-cse,adce),globaldce"))
    return error;
  return forEachFunction(module, [](Function &function) {
    sortBlocks(function);
    defineUndefinedValues(function);
    expandConstantExpressions(function);
    flattenAddresses(function);
    hidePointerTypes(function);
    mergeIntegerCasts(function);
    fixAtomicOperands(function);
    return Error::success();
  });
}

} // namespace dpcxx::spirv
