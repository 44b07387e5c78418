#include "toolchains/targets/nvptx/passes/entry_points.hpp"

#include "toolchains/device/passes/image_tools.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/Support/FormatVariadic.h>

namespace dpcxx::nvptx {

static llvm::Value *passByValue(llvm::Argument &argument, llvm::Type *bytes,
                                llvm::Align alignment) {
  argument.addAttr(llvm::Attribute::getWithByValType(argument.getContext(), bytes));
  argument.addAttr(llvm::Attribute::getWithAlignment(argument.getContext(), alignment));
  return &argument;
}

void createEntryPoints(llvm::Module &module) {
  constexpr uint64_t MaxDepth = 64;
  for (llvm::Function *kernel : kernelsOf(module)) {
    const KernelRecord record = *getKernelRecord(*kernel);
    llvm::Function &entry =
        gpu::createEntryPoint(*kernel, llvm::CallingConv::PTX_Kernel, 0, passByValue);
    const auto [x, y, z] = record.requiredWorkGroupSize;
    if (gpu::hasLaunchBounds(record) && z <= MaxDepth)
      entry.addFnAttr("nvvm.reqntid", llvm::formatv("{0},{1},{2}", x, y, z).str());
  }
}

static llvm::Value *answerTo(llvm::CallInst &call, const KernelRecord &record) {
  llvm::StringRef axis = call.getCalledOperand()->getName();
  if (record.requiredWorkGroupSize[0] != 0 && axis.consume_front("llvm.nvvm.read.ptx.sreg.ntid.") &&
      axis != "w")
    return llvm::ConstantInt::get(call.getType(), record.requiredWorkGroupSize[axis[0] - 'x']);
  return nullptr;
}

void resolveLaunchQueries(llvm::Function &kernel) {
  gpu::resolveGridQueries(kernel);
  const KernelRecord record = *getKernelRecord(kernel);
  for (llvm::Instruction &instruction : llvm::make_early_inc_range(llvm::instructions(kernel)))
    if (auto *call = llvm::dyn_cast<llvm::CallInst>(&instruction))
      if (llvm::Value *answer = answerTo(*call, record)) {
        call->replaceAllUsesWith(answer);
        call->eraseFromParent();
      }
}

} // namespace dpcxx::nvptx
