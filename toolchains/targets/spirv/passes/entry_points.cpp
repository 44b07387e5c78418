#include "toolchains/targets/spirv/passes/entry_points.hpp"

#include "runtime/abi/image_table.hpp"
#include "runtime/abi/spirv_entry.hpp"
#include "toolchains/device/passes/image_tools.hpp"
#include "toolchains/targets/spirv/passes/address_spaces.hpp"
#include "toolchains/targets/spirv/passes/instructions.hpp"
#include "wrapper/kernel_record.hpp"

#include <llvm/IR/DebugInfoMetadata.h>

using namespace llvm;

namespace dpcxx::spirv {

static constexpr StringRef LocalMemoryBuiltin = "__dpcxx_local_memory";

static void passByValue(Argument &argument, uint64_t size) {
  LLVMContext &context = argument.getContext();
  Type *words = ArrayType::get(Type::getInt64Ty(context), size / 8);
  AttrBuilder attributes(context);
  attributes.addByValAttr(StructType::create({words}, "argument")).addAlignmentAttr(8);
  argument.addAttrs(attributes.addAttribute(Attribute::NoAlias).addAttribute(Attribute::ReadOnly));
}

static void setSizes(Function &entry, StringRef kind, ArrayRef<uint32_t> sizes) {
  if (sizes.front() == 0)
    return;
  IRBuilder<> builder(entry.getContext());
  SmallVector<Metadata *> operands;
  for (const uint32_t size : sizes)
    operands.push_back(ConstantAsMetadata::get(builder.getInt32(std::max(size, 1u))));
  entry.setMetadata(kind, MDNode::get(entry.getContext(), operands));
}

static void buildEntryPoint(Function &body, const KernelRecord &record) {
  IRBuilder<> builder(body.getContext());
  SmallVector<Type *> parameters(2, builder.getPtrTy(Private));
  if (record.flags & abi::UsesLocalMemory)
    parameters.push_back(builder.getPtrTy(Local));
  Function &entry = *Function::Create(FunctionType::get(builder.getVoidTy(), parameters, false),
                                      Function::ExternalLinkage, "", body.getParent());
  entry.takeName(&body);
  entry.setCallingConv(CallingConv::SPIR_KERNEL);
  entry.addFnAttrs(AttrBuilder(body.getContext(), body.getAttributes().getFnAttrs()));
  entry.removeFnAttr(Attribute::Memory);
  setKernelRecord(entry, record);
  setSizes(entry, "reqd_work_group_size", record.requiredWorkGroupSize);
  setSizes(entry, "intel_reqd_sub_group_size", record.requiredSubGroupSize);
  passByValue(*entry.getArg(ClosureParameter), abi::spirVClosureSize(record.closureSize));
  passByValue(*entry.getArg(LaunchParameter), sizeof(abi::SpirVLaunch));
  if (entry.arg_size() > LocalMemoryParameter)
    entry.addParamAttr(LocalMemoryParameter,
                       Attribute::getWithAlignment(body.getContext(), Align(LocalMemoryAlignment)));

  // Drivers promise no alignment for arguments and may share them between work-items. The
  // optimiser removes this copy unless the closure is written to or needs more alignment.
  builder.SetInsertPoint(BasicBlock::Create(body.getContext(), "", &entry));
  // Without a scope here, the body's lines would be lost as it is inlined.
  if (const DISubprogram *scope = body.getSubprogram()) {
    entry.setSubprogram(MDNode::replaceWithDistinct(scope->clone()));
    entry.getSubprogram()->replaceRetainedNodes({});
    builder.SetCurrentDebugLocation(
        DILocation::get(body.getContext(), scope->getLine(), 0, entry.getSubprogram()));
  }
  AllocaInst *closure = builder.CreateAlloca(entry.getParamByValType(ClosureParameter));
  closure->setAlignment(Align(std::max(record.closureAlignment, 8u)));
  builder.CreateMemCpy(closure, closure->getAlign(), entry.getArg(ClosureParameter), Align(8),
                       record.closureSize);
  Value *closurePointer = builder.CreateAddrSpaceCast(closure, body.getArg(0)->getType());
  Value *launch =
      builder.CreateAddrSpaceCast(entry.getArg(LaunchParameter), body.getArg(1)->getType());
  builder.CreateCall(&body, {closurePointer, launch})->setCallingConv(body.getCallingConv());
  builder.CreateRetVoid();

  clearKernelRecord(body);
  body.setLinkage(Function::InternalLinkage);
  body.setComdat(nullptr);
  body.removeFnAttr(Attribute::NoInline);
  body.addFnAttr(Attribute::AlwaysInline);
}

Error buildEntryPoints(Module &module) {
  for (Function *kernel : kernelsOf(module)) {
    const std::optional<KernelRecord> record = getKernelRecord(*kernel);
    if (!record || kernel->arg_size() != 2 || kernel->isDeclaration())
      return createStringError("kernel '" + kernel->getName() + "' is damaged");
    buildEntryPoint(*kernel, *record);
  }
  return Error::success();
}

Error lowerKernelBuiltins(Module &module) {
  // For PoCL the runtime suspends a work-item at each collective, which it cannot do in a callee.
  if (Error error = inlineIntoKernels(module, [](const Function &function) {
        return function.getName() == LocalMemoryBuiltin ||
               function.getName().starts_with(AddressSpaceQuery) || isCollective(function);
      }))
    return error;
  for (CallInst *call : callsTo(module, LocalMemoryBuiltin)) {
    Function &entry = *call->getFunction();
    if (entry.arg_size() <= LocalMemoryParameter)
      return createStringError("kernel '" + entry.getName() +
                               "' uses local memory, but its record does not say so");
    replace(*call, IRBuilder<>(call).CreateAddrSpaceCast(entry.getArg(LocalMemoryParameter),
                                                         call->getType()));
  }
  return lowerLocalAllocations(module, [&](CallInst &call, uint64_t size, Align alignment) {
    Type *type = ArrayType::get(Type::getInt8Ty(module.getContext()), size);
    auto *variable = new GlobalVariable(
        module, type, false, GlobalValue::InternalLinkage, UndefValue::get(type),
        localVariableName(*call.getFunction()), nullptr, GlobalValue::NotThreadLocal, Local);
    variable->setAlignment(alignment);
    return ConstantExpr::getAddrSpaceCast(variable, call.getType());
  });
}

// PoCL gives each work-group its own copy only if the name starts with the kernel's and a dot.
std::string localVariableName(const Function &kernel) { return kernel.getName().str() + ".local"; }

} // namespace dpcxx::spirv
