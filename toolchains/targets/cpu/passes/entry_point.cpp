#include "toolchains/targets/cpu/passes/entry_point.hpp"

#include "runtime/abi/cpu_kernel.hpp"
#include "runtime/include/sycl/detail/kernel_abi.hpp"
#include "toolchains/device/passes/image_tools.hpp"
#include "toolchains/targets/cpu/passes/primitives.hpp"
#include "toolchains/targets/cpu/processors.hpp"
#include "wrapper/kernel_record.hpp"

#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace dpcxx::cpu {

static StringRef attributeFor(Need need) {
  switch (need) {
  case Need::StaticLocalMemory:
    return "dpcxx-static-local-memory";
  case Need::ItemStorage:
    return "dpcxx-item-storage";
  case Need::PrivateMemory:
    return "dpcxx-private-memory";
  }
  llvm_unreachable("unknown need");
}

void recordNeed(Function &kernel, Need need, uint64_t bytes) {
  kernel.addFnAttr(attributeFor(need), std::to_string(bytes));
}

static uint64_t needOf(const Function &kernel, Need need) {
  return kernel.getFnAttributeAsParsedInteger(attributeFor(need));
}

unsigned subGroupSizeOf(const Function &kernel) {
  // The runtime refuses a size that the device lacks when the kernel is submitted.
  const unsigned required = getKernelRecord(kernel)->requiredSubGroupSize;
  return isPowerOf2_32(required) && required <= 64 ? required : abi::CpuDefaultSubGroupSize;
}

static constexpr StringLiteral GangWidth = "dpcxx-gang-width", GangIsSubGroup = "dpcxx-lock-step";

void setGangShape(Function &kernel, GangShape shape) {
  kernel.addFnAttr(GangWidth, std::to_string(shape.width));
  if (shape.isSubGroup)
    kernel.addFnAttr(GangIsSubGroup);
}

GangShape gangShapeOf(const Function &kernel) {
  return {unsigned(kernel.getFnAttributeAsParsedInteger(GangWidth, 1)),
          kernel.hasFnAttribute(GangIsSubGroup)};
}

static void describeArgument(Argument &argument, uint64_t size, Align alignment) {
  AttrBuilder attributes(argument.getContext());
  attributes.addAttribute(Attribute::NoAlias).addAttribute(Attribute::ReadOnly);
  attributes.addAttribute(Attribute::NoUndef).addDereferenceableAttr(size);
  argument.addAttrs(attributes.addAlignmentAttr(alignment));
}

static Function *moveIntoEntry(Function &kernel, const KernelRecord &record) {
  Type *pointer = PointerType::getUnqual(kernel.getContext());
  auto *type = FunctionType::get(kernel.getReturnType(), {pointer, pointer, pointer}, false);
  // Until its descriptor exists, only its linkage keeps an entry point.
  Function *entry = Function::Create(type, GlobalValue::ExternalLinkage, "", kernel.getParent());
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

static Error resolveGroupQueries(Function &entry) {
  const unsigned subGroupSize = subGroupSizeOf(entry);
  for (Instruction &instruction : make_early_inc_range(instructions(entry))) {
    if (const auto *variable = dyn_cast<AllocaInst>(&instruction);
        variable && !variable->isStaticAlloca())
      return createStringError("a kernel allocates stack memory whose size is not a constant");
    const Primitive primitive = primitiveCalledBy(instruction);
    if (isIdentity(instruction)) {
      const unsigned bits = instruction.getType()->getIntegerBitWidth();
      const unsigned end = primitive == Primitive::Lane ? subGroupSize : abi::CpuMaxTileSize;
      cast<CallInst>(instruction).addRangeRetAttr({APInt(bits, 0), APInt(bits, end)});
    }
    if (primitive == Primitive::Group)
      instruction.replaceAllUsesWith(entry.getArg(2));
    else if (primitive == Primitive::SubGroupSize)
      instruction.replaceAllUsesWith(ConstantInt::get(instruction.getType(), subGroupSize));
    else
      continue;
    instruction.eraseFromParent();
  }
  return Error::success();
}

Error createEntryPoints(Module &module) {
  const auto allocate = [&](CallInst &call, uint64_t size, Align alignment) {
    Function &kernel = *call.getFunction();
    const uint64_t offset = alignTo(needOf(kernel, Need::StaticLocalMemory), alignment);
    recordNeed(kernel, Need::StaticLocalMemory, offset + roomToAlign(alignment) + size);
    IRBuilder<> builder(&call);
    Value *field = builder.CreateInBoundsPtrAdd(
        callPrimitive(builder, Primitive::Group),
        builder.getInt64(offsetof(abi::CpuWorkGroup, staticLocalMemory)));
    Value *block = builder.CreateLoad(builder.getPtrTy(), field);
    return alignInBlock(builder, builder.CreateInBoundsPtrAdd(block, builder.getInt64(offset)),
                        alignment);
  };
  if (Error error = lowerLocalAllocations(module, allocate))
    return error;
  if (Error error = inlineIntoKernels(
          module, [](const Function &callee) { return primitiveOf(callee) != Primitive::None; }))
    return error;

  for (Function *kernel : kernelsOf(module))
    if (Error error = resolveGroupQueries(*moveIntoEntry(*kernel, *getKernelRecord(*kernel))))
      return error;
  return Error::success();
}

void defineDescriptor(Function &entry) {
  if (versionOf(entry) != Version::Main)
    return;
  Module &module = *entry.getParent();
  Function *portable = findVersion(entry, Version::Portable);
  Function *avx512 = findVersion(entry, Version::Avx512);
  SmallVector<Function *, 3> versions = {&entry, portable, avx512};
  erase(versions, nullptr);
  IRBuilder<> builder(module.getContext());
  const auto most = [&](Need need) {
    uint64_t bytes = 0;
    for (const Function *version : versions)
      bytes = std::max(bytes, needOf(*version, need));
    return builder.getInt64(bytes);
  };
  Constant *none = ConstantPointerNull::get(builder.getPtrTy());
  Constant *fields = ConstantStruct::getAnon(
      {builder.getInt32(abi::CpuKernelVersion), builder.getInt32(subGroupSizeOf(entry)),
       portable ? portable : &entry, portable ? &entry : none, most(Need::StaticLocalMemory),
       most(Need::ItemStorage), most(Need::PrivateMemory), avx512 ? avx512 : none});
  auto *descriptor = cast<GlobalVariable>(
      module.getOrInsertGlobal("__dpcxx_cpu_" + entry.getName().str(), fields->getType()));
  descriptor->setInitializer(fields);
  descriptor->setConstant(true);
  descriptor->setLinkage(GlobalValue::WeakAnyLinkage);
  descriptor->setVisibility(GlobalValue::HiddenVisibility);
  for (Function *version : versions) {
    version->setLinkage(GlobalValue::InternalLinkage);
    clearKernelRecord(*version);
  }
}

} // namespace dpcxx::cpu
