#include "toolchains/targets/nvptx/passes/sign_bits.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Support/FormatVariadic.h>

namespace dpcxx::nvptx {

using namespace llvm;

static bool isCallOf(const Value *value, Intrinsic::ID id) {
  const auto *call = dyn_cast<IntrinsicInst>(value);
  return call && call->getIntrinsicID() == id;
}

static bool changesSign(const Value *value) {
  return isa<UnaryOperator>(value) || isCallOf(value, Intrinsic::fabs) ||
         isCallOf(value, Intrinsic::nvvm_fabs);
}

/// Treats all NaNs alike, and may give any. Intrinsics that move bits take or give integers.
static bool isArithmetic(const Value *value) {
  if (const auto *call = dyn_cast<IntrinsicInst>(value))
    return call->doesNotAccessMemory() && call->getType()->isFPOrFPVectorTy() &&
           !changesSign(call) && !isCallOf(call, Intrinsic::copysign) &&
           !isCallOf(call, Intrinsic::arithmetic_fence);
  return isa<BinaryOperator, FCmpInst, FPExtInst, FPTruncInst, FPToSIInst, FPToUIInst>(value);
}

static bool hasVisibleBits(const Instruction &result) {
  SmallSetVector<const Value *, 8> copies;
  copies.insert(&result);
  for (size_t next = 0; next < copies.size(); ++next)
    for (const User *user : copies[next]->users())
      if (changesSign(user) ||
          isa<PHINode, SelectInst, FreezeInst, InsertElementInst, ExtractElementInst,
              ShuffleVectorInst, InsertValueInst, ExtractValueInst>(user))
        copies.insert(user);
      else if (!isArithmetic(user) && !isCallOf(user, Intrinsic::is_fpclass))
        return true;
  return false;
}

static bool needsMask(const Instruction &instruction) {
  if (!changesSign(&instruction) || instruction.hasNoNaNs())
    return false;
  // If nothing else sees the operand, it might as well have been another NaN.
  const Value *operand = instruction.getOperand(0);
  if (isa<UnaryOperator>(instruction) && isArithmetic(operand) && operand->hasOneUse())
    return false;
  return hasVisibleBits(instruction);
}

/// The code generator would turn a mask that it can read back into `neg` or `abs`.
static Value *emitHiddenConstant(IRBuilderBase &builder, const APInt &value) {
  const unsigned width = value.getBitWidth();
  CallInst *call = builder.CreateCall(
      InlineAsm::get(FunctionType::get(builder.getIntNTy(width), /*isVarArg=*/false),
                     formatv("mov.b{0} $0, {1:x};", width, value.getZExtValue()).str(),
                     width == 16   ? "=h"
                     : width == 32 ? "=r"
                                   : "=l",
                     /*hasSideEffects=*/false));
  call->setDoesNotAccessMemory();
  return call;
}

void maskVisibleSignBits(Function &function) {
  const SmallVector<Instruction *> changes(
      make_pointer_range(make_filter_range(instructions(function), needsMask)));
  for (Instruction *change : changes) {
    IRBuilder<> builder(change);
    const bool negates = isa<UnaryOperator>(change);
    const APInt sign = APInt::getSignMask(change->getType()->getScalarSizeInBits());
    Value *mask = emitHiddenConstant(builder, negates ? sign : ~sign);
    if (const auto *vector = dyn_cast<VectorType>(change->getType()))
      mask = builder.CreateVectorSplat(vector->getElementCount(), mask);
    Value *bits =
        builder.CreateBinOp(negates ? Instruction::Xor : Instruction::And,
                            builder.CreateBitCast(change->getOperand(0), mask->getType()), mask);
    change->replaceAllUsesWith(builder.CreateBitCast(bits, change->getType()));
    change->eraseFromParent();
  }
}

} // namespace dpcxx::nvptx
