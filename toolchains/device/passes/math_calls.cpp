// The part of image_tools.hpp that turns math intrinsics into calls of the C library.
#include "toolchains/device/passes/image_tools.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace dpcxx {

using Values = llvm::SmallVector<llvm::Value *, 3>;

/// The name of the `double` function, or nothing if the instruction is no math.
static llvm::StringRef libraryNameOf(const llvm::Instruction &instruction) {
  if (instruction.getOpcode() == llvm::Instruction::FRem)
    return "fmod";
  const auto *intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  if (!intrinsic)
    return {};
  const llvm::StringRef name =
      llvm::Intrinsic::getBaseName(intrinsic->getIntrinsicID()).split('.').second;
  constexpr std::pair<const char *, const char *> Renamed[] = {
      {"minnum", "fmin"},     {"maxnum", "fmax"},    {"minimumnum", "fmin"},
      {"maximumnum", "fmax"}, {"roundeven", "rint"}, {"powi", "pow"}};
  for (const auto &[inLlvm, inC] : Renamed)
    if (name == inLlvm)
      return inC;
  constexpr llvm::StringLiteral SameInC[] = {
      "acos",      "asin",    "atan",   "atan2", "ceil", "copysign", "cos",   "cosh",   "exp",
      "exp10",     "exp2",    "fabs",   "floor", "fma",  "frexp",    "ldexp", "llrint", "log",
      "log10",     "llround", "log2",   "lrint", "modf", "lround",   "pow",   "rint",   "round",
      "nearbyint", "sin",     "sincos", "sinh",  "sqrt", "tan",      "tanh",  "trunc"};
  return llvm::is_contained(SameInC, name) ? name : llvm::StringRef();
}

static llvm::Value *callMath(llvm::IRBuilder<> &builder, llvm::StringRef name, llvm::Type *result,
                             const Values &arguments) {
  const char *suffix = arguments.front()->getType()->isFloatTy() ? "f" : "";
  llvm::CallInst *call = callLibrary(builder, name.str() + suffix, result, arguments);
  // Or the optimiser would make the intrinsic again.
  call->addFnAttr(llvm::Attribute::NoBuiltin);
  call->addFnAttr(llvm::Attribute::WillReturn);
  if (!arguments.back()->getType()->isPointerTy())
    call->setDoesNotAccessMemory();
  return call;
}

/// For `frexp` and `modf`, which give their second result through a pointer.
static Values callWithOutput(llvm::IRBuilder<> &builder, llvm::StringRef name, llvm::Value *operand,
                             llvm::Type *outputType) {
  llvm::BasicBlock &entry = builder.GetInsertBlock()->getParent()->getEntryBlock();
  llvm::Value *output = llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(outputType);
  llvm::Value *pointer = builder.CreateAddrSpaceCast(
      output, builder.getPtrTy(genericAddressSpace(*entry.getModule())));
  llvm::Value *first = callMath(builder, name, operand->getType(), {operand, pointer});
  return {first, builder.CreateLoad(outputType, output)};
}

/// Gives one value for each result, in whichever width the C function has.
static Values callScalar(llvm::IRBuilder<> &builder, llvm::StringRef name, Values operands,
                         llvm::Type *firstResult) {
  llvm::Type *real =
      operands.front()->getType()->isDoubleTy() ? builder.getDoubleTy() : builder.getFloatTy();
  for (llvm::Value *&operand : operands) {
    if (operand->getType()->isFloatingPointTy())
      operand = builder.CreateFPExt(operand, real);
    else if (name == "pow")
      operand = builder.CreateSIToFP(operand, real);
    else
      operand = builder.CreateSExtOrTrunc(operand, builder.getInt32Ty());
  }
  if (name == "sincos")
    return {callMath(builder, "sin", real, operands), callMath(builder, "cos", real, operands)};
  if (name == "frexp")
    return callWithOutput(builder, name, operands.front(), builder.getInt32Ty());
  if (name == "modf")
    return callWithOutput(builder, name, operands.front(), real);
  return {
      callMath(builder, name, firstResult->isIntegerTy() ? builder.getInt64Ty() : real, operands)};
}

static llvm::Value *lower(llvm::Instruction &instruction) {
  llvm::IRBuilder<> builder(&instruction);
  if (llvm::isa<llvm::FPMathOperator>(instruction))
    builder.setFastMathFlags(instruction.getFastMathFlags());
  auto *call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  const Values operands(call ? call->args() : instruction.operands());
  const auto *vector = llvm::dyn_cast<llvm::FixedVectorType>(operands.front()->getType());

  llvm::Type *type = instruction.getType();
  Values results;
  for (llvm::Type *resultType : type->isStructTy() ? type->subtypes() : llvm::ArrayRef(type))
    results.push_back(llvm::PoisonValue::get(resultType));
  for (unsigned lane = 0; lane < (vector ? vector->getNumElements() : 1); ++lane) {
    Values scalars = operands;
    for (llvm::Value *&operand : scalars)
      if (operand->getType()->isVectorTy())
        operand = builder.CreateExtractElement(operand, lane);
    const Values computed = callScalar(builder, libraryNameOf(instruction), scalars,
                                       results.front()->getType()->getScalarType());
    for (auto [result, wide] : llvm::zip_equal(results, computed)) {
      llvm::Type *element = result->getType()->getScalarType();
      llvm::Value *value = element->isIntegerTy() ? builder.CreateSExtOrTrunc(wide, element)
                                                  : builder.CreateFPTrunc(wide, element);
      result = vector ? builder.CreateInsertElement(result, value, lane) : value;
    }
  }
  if (!type->isStructTy())
    return results.front();
  llvm::Value *first = builder.CreateInsertValue(llvm::PoisonValue::get(type), results[0], 0);
  return builder.CreateInsertValue(first, results[1], 1);
}

void lowerMathToLibraryCalls(llvm::Module &module,
                             llvm::function_ref<bool(const llvm::Instruction &)> isNative) {
  std::vector<llvm::Instruction *> foreign;
  for (llvm::Function &function : module)
    for (llvm::Instruction &instruction : llvm::instructions(function))
      if (!libraryNameOf(instruction).empty() &&
          instruction.getOperand(0)->getType()->getScalarSizeInBits() <= 64 &&
          !isNative(instruction))
        foreign.push_back(&instruction);
  for (llvm::Instruction *instruction : foreign) {
    auto *call = llvm::dyn_cast<llvm::CallInst>(instruction);
    llvm::Function *intrinsic = call ? call->getCalledFunction() : nullptr;
    instruction->replaceAllUsesWith(lower(*instruction));
    instruction->eraseFromParent();
    if (intrinsic && intrinsic->use_empty())
      intrinsic->eraseFromParent();
  }
}

} // namespace dpcxx
