#include "toolchains/device/gpu/local_memory.hpp"

#include "runtime/abi/gpu_kernel.hpp"
#include "toolchains/device/gpu/entry_points.hpp"
#include "toolchains/device/passes/image_tools.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/IRBuilder.h>

#include <cassert>

namespace dpcxx::gpu {

namespace {

struct Allocation {
  /// Stands for the address until all of the function's allocations are known.
  llvm::Instruction *placeholder;
  uint64_t size;
  llvm::Align alignment;
};

constexpr llvm::Align WidestAccess = llvm::Align::Constant<16>(),
                      Unit = llvm::Align::Constant<abi::SpillUnit>();

llvm::GlobalVariable *createBytes(llvm::Module &module, uint64_t size, const llvm::Twine &name,
                                  llvm::GlobalValue::LinkageTypes linkage, unsigned addressSpace) {
  auto *type = llvm::ArrayType::get(llvm::Type::getInt8Ty(module.getContext()), size);
  return new llvm::GlobalVariable(module, type, false, linkage, llvm::UndefValue::get(type), name,
                                  nullptr, llvm::GlobalValue::NotThreadLocal, addressSpace);
}

void resolve(const Allocation &allocation, llvm::Value *address) {
  allocation.placeholder->replaceAllUsesWith(address);
  allocation.placeholder->eraseFromParent();
}

/// In whatever order the code generator lays them out.
bool fitStaticMemory(llvm::ArrayRef<Allocation> allocations, uint64_t limit) {
  uint64_t size = Unit.value();
  for (const Allocation &allocation : allocations)
    size += allocation.size + allocation.alignment.value();
  return size <= limit;
}

void placeInStaticMemory(llvm::ArrayRef<Allocation> allocations) {
  for (const Allocation &allocation : allocations) {
    llvm::GlobalVariable *memory =
        createBytes(*allocation.placeholder->getModule(), allocation.size, "local_memory",
                    llvm::GlobalValue::InternalLinkage, SharedAddressSpace);
    memory->setAlignment(allocation.alignment);
    resolve(allocation, memory);
  }
}

/// Returns the size of the area. The allocations are laid out from its end, which is known.
uint64_t placeInSpillArea(llvm::Function &kernel, llvm::ArrayRef<Allocation> allocations,
                          llvm::function_ref<llvm::Value *(llvm::IRBuilderBase &)> dynamicSize) {
  uint64_t size = 0;
  for (const Allocation &allocation : allocations) {
    llvm::IRBuilder<> builder(allocation.placeholder);
    llvm::Value *start = builder.CreateAddrSpaceCast(
        callLibrary(builder, "__dpcxx_local_memory", builder.getPtrTy(), {}),
        builder.getPtrTy(SharedAddressSpace));
    llvm::Value *end = builder.CreateZExt(dynamicSize(builder), builder.getInt64Ty());
    size = llvm::alignTo(size + allocation.size, std::min(allocation.alignment, Unit));
    llvm::Value *address =
        builder.CreateInBoundsPtrAdd(start, builder.CreateSub(end, builder.getInt64(size)));
    // Rounding down aligns it, and tells the optimiser so.
    llvm::Type *index = kernel.getDataLayout().getIndexType(address->getType());
    resolve(allocation,
            builder.CreateIntrinsic(llvm::Intrinsic::ptrmask, {address->getType(), index},
                                    {address, llvm::ConstantInt::getSigned(
                                                  index, -int64_t(allocation.alignment.value()))}));
    size += std::max(allocation.alignment, Unit).value() - Unit.value();
  }
  return llvm::alignTo(size, Unit);
}

} // namespace

llvm::Error
allocateLocalMemory(llvm::Module &module, uint64_t staticLimit,
                    llvm::function_ref<llvm::Value *(llvm::IRBuilderBase &)> dynamicSize) {
  llvm::MapVector<llvm::Function *, llvm::SmallVector<Allocation>> allocationsOf;
  for (llvm::Function *kernel : kernelsOf(module))
    allocationsOf.try_emplace(kernel);
  const auto note = [&](llvm::CallInst &call, uint64_t size, llvm::Align alignment) {
    auto *placeholder = new llvm::FreezeInst(
        llvm::PoisonValue::get(llvm::PointerType::get(module.getContext(), SharedAddressSpace)), "",
        call.getIterator());
    allocationsOf[call.getFunction()].push_back(
        {placeholder, size, std::max(alignment, WidestAccess)});
    return placeholder;
  };
  if (llvm::Error error = lowerLocalAllocations(module, note))
    return error;

  for (const auto &[function, allocations] : allocationsOf) {
    uint64_t spillSize = 0;
    if (!isKernel(*function) || fitStaticMemory(allocations, staticLimit))
      placeInStaticMemory(allocations);
    else
      spillSize = placeInSpillArea(*function, allocations, dynamicSize);
    assert(llvm::isAligned(Unit, spillSize));
    if (isKernel(*function))
      createBytes(module, 1 + spillSize / abi::SpillUnit,
                  function->getName() + abi::SpillSizeSuffix, llvm::GlobalValue::ExternalLinkage,
                  GlobalAddressSpace);
  }
  return llvm::Error::success();
}

} // namespace dpcxx::gpu
