#include "toolchains/targets/nvptx/passes/entry_points.hpp"

#include "runtime/abi/cuda_kernel.hpp"
#include "runtime/include/sycl/detail/kernel_abi.hpp"
#include "toolchains/device/passes/image_tools.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Support/FormatVariadic.h>

#include <cstddef>

namespace dpcxx::nvptx {

constexpr llvm::StringLiteral FirstGroup = "__dpcxx_nvptx_first_group",
                              GroupCount = "__dpcxx_nvptx_group_count";

uint64_t parameterBytes(const KernelRecord &record) {
  return llvm::alignTo(record.closureSize, alignof(abi::LaunchInfo)) + sizeof(abi::LaunchInfo) +
         sizeof(abi::GridPart);
}

static void passByValue(llvm::Argument &argument, uint64_t size, uint64_t alignment) {
  llvm::LLVMContext &context = argument.getContext();
  argument.addAttr(llvm::Attribute::getWithByValType(
      context, llvm::ArrayType::get(llvm::Type::getInt8Ty(context), size)));
  argument.addAttr(llvm::Attribute::getWithAlignment(context, llvm::Align(alignment)));
}

static void createEntryPoint(llvm::Function &kernel) {
  llvm::LLVMContext &context = kernel.getContext();
  const KernelRecord record = *getKernelRecord(kernel);
  llvm::Type *pointer = llvm::PointerType::get(context, 0);
  auto *entry = llvm::Function::Create(
      llvm::FunctionType::get(llvm::Type::getVoidTy(context), {pointer, pointer, pointer}, false),
      llvm::GlobalValue::ExternalLinkage, "", kernel.getParent());
  entry->takeName(&kernel);
  entry->setCallingConv(llvm::CallingConv::PTX_Kernel);
  entry->addFnAttrs(llvm::AttrBuilder(context, kernel.getAttributes().getFnAttrs()));
  entry->copyMetadata(&kernel, 0);
  entry->splice(entry->begin(), &kernel);
  for (const Parameter parameter : {Closure, Launch})
    kernel.getArg(parameter)->replaceAllUsesWith(entry->getArg(parameter));
  kernel.replaceAllUsesWith(entry);
  kernel.eraseFromParent();

  passByValue(*entry->getArg(Closure), std::max(record.closureSize, 1U),
              std::max(record.closureAlignment, 8U));
  passByValue(*entry->getArg(Launch), sizeof(abi::LaunchInfo), alignof(abi::LaunchInfo));
  passByValue(*entry->getArg(Grid), sizeof(abi::GridPart), alignof(abi::GridPart));

  // A size that no GPU has is for another device: the runtime refuses to launch it here.
  constexpr uint64_t MaxThreads = 1024, MaxDepth = 64;
  const auto [x, y, z] = record.requiredWorkGroupSize;
  if (x != 0 && uint64_t{x} * y * z <= MaxThreads && z <= MaxDepth)
    entry->addFnAttr("nvvm.reqntid", llvm::formatv("{0},{1},{2}", x, y, z).str());
}

void createEntryPoints(llvm::Module &module) {
  for (llvm::Function *kernel : kernelsOf(module))
    createEntryPoint(*kernel);
}

bool readsGridPart(const llvm::Function &function) {
  return function.getName() == FirstGroup || function.getName() == GroupCount;
}

static llvm::Value *loadFromGridPart(llvm::CallInst &call) {
  const size_t field = call.getCalledFunction()->getName() == FirstGroup
                           ? offsetof(abi::GridPart, firstGroup)
                           : offsetof(abi::GridPart, groupCount);
  const uint64_t axis = llvm::cast<llvm::ConstantInt>(call.getArgOperand(0))->getZExtValue();
  llvm::IRBuilder<> builder(&call);
  llvm::LoadInst *load = builder.CreateLoad(
      call.getType(),
      builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), call.getFunction()->getArg(Grid),
                                         field + (axis - 1) * sizeof(uint32_t)));
  load->setMetadata(llvm::LLVMContext::MD_range,
                    llvm::MDBuilder(call.getContext())
                        .createRange(llvm::APInt(32, 0), llvm::APInt::getSignedMinValue(32)));
  return load;
}

static llvm::Value *answerTo(llvm::CallInst &call, const KernelRecord &record) {
  const llvm::Function *callee = call.getCalledFunction();
  if (!callee)
    return nullptr;
  if (readsGridPart(*callee))
    return loadFromGridPart(call);
  llvm::StringRef axis = callee->getName();
  if (record.requiredWorkGroupSize[0] != 0 && axis.consume_front("llvm.nvvm.read.ptx.sreg.ntid.") &&
      axis != "w")
    return llvm::ConstantInt::get(call.getType(), record.requiredWorkGroupSize[axis[0] - 'x']);
  return nullptr;
}

void resolveLaunchQueries(llvm::Function &kernel) {
  const KernelRecord record = *getKernelRecord(kernel);
  for (llvm::Instruction &instruction : llvm::make_early_inc_range(llvm::instructions(kernel)))
    if (auto *call = llvm::dyn_cast<llvm::CallInst>(&instruction))
      if (llvm::Value *answer = answerTo(*call, record)) {
        call->replaceAllUsesWith(answer);
        call->eraseFromParent();
      }
}

} // namespace dpcxx::nvptx
