// CUDA calls this programmatic dependent launch. `griddepcontrol.wait` returns once the kernels
// before are complete and their writes are visible. It is each thread's first instruction, so no
// access to memory precedes it, and a kernel that is complete has seen all earlier ones complete.
//
// The exception is a read through the read-only cache, which may be moved anywhere: it promises
// that the data does not change from the kernel's start on. A kernel with one starts as usual.
//
// No kernel lets the next start before its own blocks have ended. Waiting blocks would otherwise
// take up room, which a kernel of another stream may need to make progress.
#include "toolchains/targets/nvptx/passes/early_start.hpp"

#include "runtime/abi/cuda_kernel.hpp"
#include "toolchains/device/gpu/entry_points.hpp"
#include "toolchains/device/passes/image_tools.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>

namespace dpcxx::nvptx {

/// The code generator adds such reads only for constants, which never change.
static bool promisesReadOnlyData(const llvm::Instruction &instruction) {
  const auto *call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  if (!call)
    return instruction.hasMetadata(llvm::LLVMContext::MD_invariant_load);
  const auto *assembly = llvm::dyn_cast<llvm::InlineAsm>(call->getCalledOperand());
  const llvm::StringRef text = assembly                 ? assembly->getAsmString()
                               : call->getIntrinsicID() ? call->getCalledOperand()->getName()
                                                        : "";
  return llvm::any_of(
      std::initializer_list<llvm::StringRef>{".nc", "ldg.", "ldu.", "tex.", "tld4."},
      [&](llvm::StringRef part) { return text.contains(part); });
}

static bool readsReadOnlyData(const llvm::Function &function) {
  return llvm::any_of(llvm::instructions(function), promisesReadOnlyData);
}

void allowEarlyStart(llvm::Module &module) {
  if (llvm::any_of(module, [](const llvm::Function &function) {
        return !isKernel(function) && readsReadOnlyData(function);
      }))
    return;
  for (llvm::Function *kernel : kernelsOf(module)) {
    if (readsReadOnlyData(*kernel))
      continue;
    llvm::IRBuilder<> builder(&*kernel->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    // LLVM's intrinsic does not keep its order with loads.
    builder.CreateCall(llvm::InlineAsm::get(llvm::FunctionType::get(builder.getVoidTy(), false),
                                            "griddepcontrol.wait;", "~{memory}", true));
    module.insertGlobalVariable(new llvm::GlobalVariable(
        builder.getInt8Ty(), false, llvm::GlobalValue::ExternalLinkage,
        llvm::UndefValue::get(builder.getInt8Ty()), kernel->getName() + abi::EarlyStartSuffix,
        llvm::GlobalValue::NotThreadLocal, gpu::GlobalAddressSpace));
  }
}

} // namespace dpcxx::nvptx
