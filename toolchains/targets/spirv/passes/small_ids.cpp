#include "toolchains/targets/spirv/passes/small_ids.hpp"

#include "runtime/abi/image_table.hpp"
#include "toolchains/targets/spirv/passes/instructions.hpp"
#include "wrapper/kernel_record.hpp"

using namespace llvm;

namespace dpcxx::spirv {

static bool isGlobalId(const Value *value) {
  const auto *call = dyn_cast<CallInst>(value);
  return call && call->getCalledFunction() &&
         instructionName(*call->getCalledFunction()) == "BuiltInGlobalInvocationId";
}

/// The driver looks for a truncation of the id itself, not of its sum with the launch's offset.
static void truncateBeforeAdding(TruncInst &truncation) {
  auto *sum = dyn_cast<BinaryOperator>(truncation.getOperand(0));
  if (!sum || sum->getOpcode() != Instruction::Add || none_of(sum->operands(), isGlobalId) ||
      !truncation.getType()->isIntegerTy(32))
    return;
  IRBuilder<> builder(&truncation);
  Value *left = builder.CreateTrunc(sum->getOperand(0), truncation.getType());
  Value *right = builder.CreateTrunc(sum->getOperand(1), truncation.getType());
  replace(truncation, builder.CreateAdd(left, right));
  if (sum->use_empty())
    sum->eraseFromParent();
}

void declareSmallIds(Function &kernel) {
  if ((getKernelRecord(kernel)->flags & abi::IdsFitInInt) == 0)
    return;
  for (TruncInst *truncation : collect<TruncInst>(kernel))
    truncateBeforeAdding(*truncation);
  for (CallInst *id : collect<CallInst>(kernel))
    if (isGlobalId(id) && any_of(id->users(), IsaPred<TruncInst>)) {
      IRBuilder<> builder(id->getNextNode());
      builder.CreateAssumption(builder.CreateICmpULT(id, builder.getInt64(uint64_t{1} << 31)));
    }
}

} // namespace dpcxx::spirv
