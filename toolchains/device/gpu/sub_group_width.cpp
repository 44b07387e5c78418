#include "toolchains/device/gpu/sub_group_width.hpp"

#include "runtime/abi/gpu_kernel.hpp"
#include "toolchains/device/passes/image_tools.hpp"
#include "wrapper/kernel_record.hpp"

namespace dpcxx::gpu {

llvm::Error resolveSubGroupWidth(llvm::Module &module, uint32_t warpSize) {
  const auto widthOf = [&](const llvm::Function *function) {
    return abi::gpuSubGroupSize(
        getKernelRecord(*function).value_or(KernelRecord()).requiredSubGroupSize, warpSize);
  };
  llvm::Function *query = module.getFunction("__dpcxx_gpu_sub_group_width");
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

} // namespace dpcxx::gpu
