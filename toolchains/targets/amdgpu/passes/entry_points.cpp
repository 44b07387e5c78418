#include "toolchains/targets/amdgpu/passes/entry_points.hpp"

#include "toolchains/device/gpu/entry_points.hpp"
#include "toolchains/device/passes/image_tools.hpp"

#include <llvm/Support/AMDGPUAddrSpace.h>
#include <llvm/Support/FormatVariadic.h>

namespace dpcxx::amdgpu {

static llvm::Value *passByReference(llvm::Argument &argument, llvm::Type *bytes,
                                    llvm::Align alignment, bool needsCopy) {
  llvm::LLVMContext &context = argument.getContext();
  argument.addAttr(llvm::Attribute::getWithByRefType(context, bytes));
  argument.addAttr(llvm::Attribute::getWithAlignment(context, alignment));
  argument.addAttr(llvm::Attribute::ReadOnly);
  llvm::BasicBlock &entry = argument.getParent()->getEntryBlock();
  llvm::IRBuilder<> builder(&entry, entry.getFirstNonPHIOrDbgOrAlloca());
  if (!needsCopy)
    return builder.CreateAddrSpaceCast(&argument, builder.getPtrTy());
  llvm::AllocaInst *copy = llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(bytes);
  copy->setAlignment(alignment);
  builder.CreateMemCpy(copy, alignment, &argument, alignment, bytes->getArrayNumElements());
  return builder.CreateAddrSpaceCast(copy, builder.getPtrTy());
}

static void describeWorkGroups(llvm::Function &entry, const KernelRecord &record) {
  // HIP launches only whole work-groups. Without bounds, LLVM allows for 1,024 work-items.
  entry.addFnAttr("uniform-work-group-size", "true");
  if (!gpu::hasLaunchBounds(record))
    return;
  const auto [x, y, z] = record.requiredWorkGroupSize;
  entry.addFnAttr("amdgpu-flat-work-group-size", llvm::formatv("{0},{0}", x * y * z).str());
  llvm::IRBuilder<> builder(entry.getContext());
  llvm::SmallVector<llvm::Metadata *> sizes;
  for (const uint32_t size : record.requiredWorkGroupSize)
    sizes.push_back(llvm::ConstantAsMetadata::get(builder.getInt32(size)));
  entry.setMetadata("reqd_work_group_size", llvm::MDNode::get(entry.getContext(), sizes));
}

void createEntryPoints(llvm::Module &module) {
  // A capture is private memory to SYCL, and these would find the argument segment global.
  const bool asksForAddressSpaces =
      module.getFunction("__dpcxx_is_private") || module.getFunction("__dpcxx_is_global");
  for (llvm::Function *kernel : kernelsOf(module)) {
    const KernelRecord record = *getKernelRecord(*kernel);
    const bool copiesClosure =
        asksForAddressSpaces || !kernel->getArg(gpu::Closure)->onlyReadsMemory();
    llvm::Function &entry = gpu::createEntryPoint(
        *kernel, llvm::CallingConv::AMDGPU_KERNEL, llvm::AMDGPUAS::CONSTANT_ADDRESS,
        [&](llvm::Argument &argument, llvm::Type *bytes, llvm::Align alignment) {
          return passByReference(argument, bytes, alignment,
                                 copiesClosure && argument.getArgNo() == gpu::Closure);
        });
    entry.setVisibility(llvm::GlobalValue::ProtectedVisibility);
    // What was inferred of the old function does not cover the reads of the new parameters.
    entry.removeFnAttr(llvm::Attribute::Memory);
    describeWorkGroups(entry, record);
  }
}

} // namespace dpcxx::amdgpu
