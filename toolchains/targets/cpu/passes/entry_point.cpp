#include "toolchains/targets/cpu/passes/entry_point.hpp"

#include "runtime/abi/cpu_kernel.hpp"
#include "runtime/include/sycl/detail/kernel_abi.hpp"
#include "toolchains/device/passes/image_tools.hpp"
#include "toolchains/targets/cpu/passes/primitives.hpp"

#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace dpcxx::cpu {

static void describeArgument(Argument &argument, uint64_t size, Align alignment) {
  AttrBuilder attributes(argument.getContext());
  attributes.addAttribute(Attribute::NoAlias).addAttribute(Attribute::ReadOnly);
  attributes.addAttribute(Attribute::NoUndef).addDereferenceableAttr(size);
  argument.addAttrs(attributes.addAlignmentAttr(alignment));
}

static Function *moveIntoEntry(Function &kernel, const KernelRecord &record) {
  Type *pointer = PointerType::getUnqual(kernel.getContext());
  auto *type = FunctionType::get(kernel.getReturnType(), {pointer, pointer, pointer}, false);
  Function *entry = Function::Create(type, GlobalValue::InternalLinkage, "", kernel.getParent());
  clearKernelRecord(kernel);
  entry->addFnAttrs(AttrBuilder(kernel.getContext(), kernel.getAttributes().getFnAttrs()));
  entry->takeName(&kernel);
  entry->copyMetadata(&kernel, 0);
  entry->splice(entry->end(), &kernel);

  const Align closureAlignment(record.closureAlignment);
  describeArgument(*entry->getArg(0), record.closureSize, closureAlignment);
  describeArgument(*entry->getArg(1), sizeof(abi::LaunchInfo), Align::Of<abi::LaunchInfo>());
  describeArgument(*entry->getArg(2), sizeof(abi::CpuWorkGroup), Align::Of<abi::CpuWorkGroup>());

  // Each work-item has its own `mutable` members. The optimiser drops a copy that is only read.
  IRBuilder<> builder(&entry->getEntryBlock().front());
  builder.SetCurrentDebugLocation({});
  AllocaInst *closure =
      builder.CreateAlloca(ArrayType::get(builder.getInt8Ty(), record.closureSize));
  closure->setAlignment(closureAlignment);
  builder.CreateMemCpy(closure, closureAlignment, entry->getArg(0), closureAlignment,
                       record.closureSize);
  kernel.getArg(0)->replaceAllUsesWith(closure);
  kernel.getArg(1)->replaceAllUsesWith(entry->getArg(1));
  kernel.replaceAllUsesWith(entry);
  kernel.eraseFromParent();
  return entry;
}

static Error resolveGroupQueries(const EntryPoint &entry) {
  for (Instruction &instruction : make_early_inc_range(instructions(*entry.function))) {
    if (const auto *variable = dyn_cast<AllocaInst>(&instruction);
        variable && !variable->isStaticAlloca())
      return createStringError("a kernel allocates stack memory whose size is not a constant");
    if (isMeeting(instruction)) {
      // Other work-items write through their copy of a `restrict` pointer meanwhile.
      instruction.setMetadata(LLVMContext::MD_noalias, nullptr);
      continue;
    }
    if (isIdentity(instruction))
      cast<CallInst>(instruction).addRangeRetAttr({APInt(64, 0), APInt(64, abi::CpuMaxTileSize)});
    const Primitive primitive = primitiveCalledBy(instruction);
    if (primitive == Primitive::Group)
      instruction.replaceAllUsesWith(entry.function->getArg(2));
    else if (primitive == Primitive::SubGroupSize)
      instruction.replaceAllUsesWith(ConstantInt::get(instruction.getType(), entry.subGroupSize));
    else
      continue;
    instruction.eraseFromParent();
  }
  return Error::success();
}

Expected<std::vector<EntryPoint>> createEntryPoints(Module &module) {
  DenseMap<Function *, uint64_t> localSizes;
  const auto allocate = [&](CallInst &call, uint64_t size, Align alignment) {
    uint64_t &end = localSizes[call.getFunction()];
    const uint64_t offset = alignTo(end, alignment);
    end = offset + size;
    IRBuilder<> builder(&call);
    Value *field = builder.CreateInBoundsPtrAdd(
        callPrimitive(builder, Primitive::Group),
        builder.getInt64(offsetof(abi::CpuWorkGroup, staticLocalMemory)));
    return builder.CreateInBoundsPtrAdd(builder.CreateLoad(builder.getPtrTy(), field),
                                        builder.getInt64(offset));
  };
  if (Error error = lowerLocalAllocations(module, allocate))
    return error;
  if (Error error = inlineIntoKernels(
          module, [](const Function &callee) { return primitiveOf(callee) != Primitive::None; }))
    return error;

  std::vector<EntryPoint> entries;
  for (Function *kernel : kernelsOf(module)) {
    const KernelRecord record = *getKernelRecord(*kernel);
    // The runtime refuses a size that the device lacks when the kernel is submitted.
    const bool hasSize =
        isPowerOf2_32(record.requiredSubGroupSize) && record.requiredSubGroupSize <= 64;
    EntryPoint entry{.symbol = kernel->getName().str(),
                     .subGroupSize =
                         hasSize ? record.requiredSubGroupSize : abi::CpuDefaultSubGroupSize,
                     .staticLocalMemory = localSizes.lookup(kernel)};
    entry.function = moveIntoEntry(*kernel, record);
    if (Error error = resolveGroupQueries(entry))
      return error;
    entries.push_back(std::move(entry));
  }
  return entries;
}

void defineDescriptor(const EntryPoint &entry, Function *portable) {
  Module &module = *entry.function->getParent();
  IRBuilder<> builder(module.getContext());
  Constant *none = ConstantPointerNull::get(builder.getPtrTy());
  Constant *fields = ConstantStruct::getAnon(
      {builder.getInt32(abi::CpuKernelVersion), builder.getInt32(entry.subGroupSize),
       portable ? portable : entry.function, portable ? entry.function : none,
       builder.getInt64(entry.staticLocalMemory), builder.getInt64(entry.memory.itemStorage),
       builder.getInt64(entry.memory.privateMemory)});
  auto *descriptor = cast<GlobalVariable>(
      module.getOrInsertGlobal("__dpcxx_cpu_" + entry.symbol, fields->getType()));
  descriptor->setInitializer(fields);
  descriptor->setConstant(true);
  descriptor->setLinkage(GlobalValue::WeakAnyLinkage);
  descriptor->setVisibility(GlobalValue::HiddenVisibility);
}

} // namespace dpcxx::cpu
