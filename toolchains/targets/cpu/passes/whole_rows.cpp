#include "toolchains/targets/cpu/passes/whole_rows.hpp"

#include "runtime/abi/cpu_kernel.hpp"
#include "toolchains/device/passes/image_tools.hpp"
#include "toolchains/targets/cpu/passes/entry_point.hpp"
#include "toolchains/targets/cpu/passes/primitives.hpp"
#include "toolchains/targets/cpu/processors.hpp"

#include <llvm/IR/MDBuilder.h>

using namespace llvm;

namespace dpcxx::cpu {

static constexpr StringLiteral WholeRows = "dpcxx-whole-rows";

bool mayAssumeWholeRows(const Function &kernel) {
  return findVersion(kernel, Version::Portable) && readsOnlyX(kernel);
}

void assumeWholeRows(Function &kernel) { kernel.addFnAttr(WholeRows); }

void testWholeRows(Function &kernel) {
  if (!kernel.hasFnAttribute(WholeRows))
    return;
  LLVMContext &context = kernel.getContext();
  Value *row = loadGroupSize(kernel, offsetof(abi::CpuWorkGroup, size));
  Value *all = loadGroupSize(kernel, offsetof(abi::CpuWorkGroup, itemCount));
  BasicBlock &entry = kernel.getEntryBlock();
  BasicBlock *gangs = entry.splitBasicBlock(entry.getTerminator());
  BasicBlock *other = BasicBlock::Create(context, "portable", &kernel);
  entry.getTerminator()->eraseFromParent();

  IRBuilder<> builder(&entry);
  Value *isWhole = builder.CreateIsNull(builder.CreateAnd(row, gangShapeOf(kernel).width - 1));
  builder.CreateCondBr(builder.CreateOr(isWhole, builder.CreateICmpEQ(row, all)), gangs, other,
                       MDBuilder(context).createLikelyBranchWeights());
  builder.SetInsertPoint(other);
  ensureDebugLocation(builder);
  builder.CreateCall(findVersion(kernel, Version::Portable),
                     SmallVector<Value *>(make_pointer_range(kernel.args())));
  builder.CreateRetVoid();
}

} // namespace dpcxx::cpu
