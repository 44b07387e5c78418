#include "toolchains/device/gpu/entry_points.hpp"

#include "runtime/abi/gpu_kernel.hpp"
#include "runtime/include/sycl/detail/kernel_abi.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>

#include <cstddef>

namespace dpcxx::gpu {

constexpr llvm::StringLiteral FirstGroup = "__dpcxx_gpu_first_group",
                              GroupCount = "__dpcxx_gpu_group_count";

uint64_t parameterBytes(const KernelRecord &record) {
  return llvm::alignTo(record.closureSize, alignof(abi::LaunchInfo)) + sizeof(abi::LaunchInfo) +
         sizeof(abi::GridPart);
}

llvm::Function &createEntryPoint(llvm::Function &kernel, llvm::CallingConv::ID convention,
                                 unsigned addressSpace, ParameterReceiver receive) {
  llvm::LLVMContext &context = kernel.getContext();
  const KernelRecord record = *getKernelRecord(kernel);
  llvm::Type *pointer = llvm::PointerType::get(context, addressSpace);
  auto *entry = llvm::Function::Create(
      llvm::FunctionType::get(llvm::Type::getVoidTy(context), {pointer, pointer, pointer}, false),
      llvm::GlobalValue::ExternalLinkage, "", kernel.getParent());
  entry->takeName(&kernel);
  entry->setCallingConv(convention);
  entry->addFnAttrs(llvm::AttrBuilder(context, kernel.getAttributes().getFnAttrs()));
  entry->copyMetadata(&kernel, 0);
  entry->splice(entry->begin(), &kernel);

  const auto pass = [&](Parameter parameter, uint64_t size, uint64_t alignment) {
    return receive(*entry->getArg(parameter),
                   llvm::ArrayType::get(llvm::Type::getInt8Ty(context), size),
                   llvm::Align(alignment));
  };
  kernel.getArg(Closure)->replaceAllUsesWith(
      pass(Closure, std::max(record.closureSize, 1U), std::max(record.closureAlignment, 8U)));
  kernel.getArg(Launch)->replaceAllUsesWith(
      pass(Launch, sizeof(abi::LaunchInfo), alignof(abi::LaunchInfo)));
  pass(Grid, sizeof(abi::GridPart), alignof(abi::GridPart));
  kernel.replaceAllUsesWith(entry);
  kernel.eraseFromParent();
  return *entry;
}

bool hasLaunchBounds(const KernelRecord &record) {
  constexpr uint64_t MaxThreads = 1024;
  const auto [x, y, z] = record.requiredWorkGroupSize;
  return x != 0 && uint64_t{x} * y * z <= MaxThreads;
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

void resolveGridQueries(llvm::Function &kernel) {
  for (llvm::Instruction &instruction : llvm::make_early_inc_range(llvm::instructions(kernel)))
    if (auto *call = llvm::dyn_cast<llvm::CallInst>(&instruction);
        call && call->getCalledFunction() && readsGridPart(*call->getCalledFunction())) {
      call->replaceAllUsesWith(loadFromGridPart(*call));
      call->eraseFromParent();
    }
}

} // namespace dpcxx::gpu
