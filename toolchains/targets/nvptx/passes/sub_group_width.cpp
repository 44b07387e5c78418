#include "toolchains/targets/nvptx/passes/sub_group_width.hpp"

#include "runtime/abi/cuda_kernel.hpp"
#include "toolchains/device/passes/image_tools.hpp"
#include "wrapper/kernel_record.hpp"

namespace dpcxx::nvptx {

static uint32_t widthOf(const llvm::Function *function) {
  return abi::cudaSubGroupSize(
      getKernelRecord(*function).value_or(KernelRecord()).requiredSubGroupSize);
}

llvm::Error resolveSubGroupWidth(llvm::Module &module) {
  llvm::Function *query = module.getFunction("__dpcxx_nvptx_sub_group_width");
  if (!query)
    return llvm::Error::success();
  // Kernels of different widths share an image only if code is not split.
  const std::vector<llvm::Function *> kernels = kernelsOf(module);
  const bool isCommon = !kernels.empty() && llvm::all_equal(llvm::map_range(kernels, widthOf));
  if (!isCommon && !kernels.empty())
    if (llvm::Error error = inlineIntoKernels(
            module, [&](const llvm::Function &function) { return &function == query; }))
      return error;
  for (llvm::User *user : llvm::make_early_inc_range(query->users())) {
    auto *call = llvm::cast<llvm::CallInst>(user);
    call->replaceAllUsesWith(llvm::ConstantInt::get(
        call->getType(), widthOf(isCommon ? kernels.front() : call->getFunction())));
    call->eraseFromParent();
  }
  query->eraseFromParent();
  return llvm::Error::success();
}

} // namespace dpcxx::nvptx
