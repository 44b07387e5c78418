// From sm_90 on, ptxas fuses `min(c - x, y)` into one instruction. If it finds only afterwards that
// `c` is constant, as it does for the result of a 64-bit minimum, it computes `min(x - c, y)`.
// Versions 12.9 and 13.0 do so, and the driver may compile the PTX of any architecture.
//
// LLVM folds all constants but specialization constants. These may turn any operation into such a
// difference, and any selection into a minimum. So each operand of either passes through an `xor`
// with a zero that ptxas does not know, unless ptxas can compute the operand as a whole.
#include "toolchains/targets/nvptx/passes/extrema.hpp"

#include "runtime/abi/cuda_kernel.hpp"
#include "wrapper/kernel_record.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>

namespace dpcxx::nvptx {

using namespace llvm;

static bool readsConstant(const Instruction &instruction) {
  const auto *call = dyn_cast<CallInst>(&instruction);
  const auto *assembly = call ? dyn_cast<InlineAsm>(call->getCalledOperand()) : nullptr;
  return assembly && assembly->getAsmString().contains(abi::ConstantRegisterPrefix);
}

static bool readsConstants(const Function &function) {
  return any_of(instructions(function), readsConstant);
}

/// What the function computes from literals and specialization constants alone.
static SetVector<const Value *> constantsOf(const Function &function) {
  SetVector<const Value *> constants(
      from_range, make_pointer_range(make_filter_range(instructions(function), readsConstant)));
  for (size_t next = 0; next < constants.size(); ++next)
    for (const User *user : constants[next]->users())
      if (isa<BinaryOperator, CastInst, CmpInst, SelectInst, MinMaxIntrinsic>(user) &&
          all_of(user->operand_values(), [&](const Value *operand) {
            return isa<Constant>(operand) || constants.contains(operand);
          }))
        constants.insert(user);
  return constants;
}

static bool mayBeExtremum(const Instruction &instruction) {
  const Type *type = instruction.getType()->getScalarType();
  return isa<MinMaxIntrinsic, SelectInst>(instruction) &&
         (type->isIntegerTy(8) || type->isIntegerTy(16) || type->isIntegerTy(32));
}

/// Each operand has a zero of its own, since a common one could move behind a selection.
static Value *hidden(IRBuilderBase &builder, const Use &operand) {
  Value *size = builder.CreateIntrinsic(Intrinsic::nvvm_read_ptx_sreg_dynamic_smem_size, {});
  Value *zero = builder.CreateTrunc(builder.CreateLShr(size, 31 - operand.getOperandNo()),
                                    operand->getType()->getScalarType());
  if (const auto *vector = dyn_cast<VectorType>(operand->getType()))
    zero = builder.CreateVectorSplat(vector->getElementCount(), zero);
  return builder.CreateXor(operand, zero);
}

static void hideOperands(Function &function) {
  const SetVector<const Value *> constants = constantsOf(function);
  for (Instruction &extremum : make_filter_range(instructions(function), mayBeExtremum)) {
    IRBuilder<> builder(&extremum);
    for (Use &operand : extremum.operands())
      if (operand->getType() == extremum.getType() && !isa<Constant>(operand) &&
          !constants.contains(operand))
        operand = hidden(builder, operand);
  }
}

void separateExtrema(Module &module) {
  if (none_of(module, readsConstants))
    return;
  // ptxas inlines functions, so constants pass through their arguments and results.
  const bool reachAllKernels = any_of(module, [](const Function &function) {
    return !isKernel(function) && readsConstants(function);
  });
  for (Function &function : module)
    if (reachAllKernels || !isKernel(function) || readsConstants(function))
      hideOperands(function);
}

} // namespace dpcxx::nvptx
