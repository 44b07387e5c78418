#include "toolchains/device/passes/image_tools.hpp"

#include "support/files.hpp"
#include "toolchains/device/device_abi.hpp"
#include "wrapper/kernel_record.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Linker/Linker.h>

namespace dpcxx {

std::string toBitcode(const llvm::Module &module) {
  std::string bytes;
  llvm::raw_string_ostream stream(bytes);
  llvm::WriteBitcodeToFile(module, stream);
  return bytes;
}

std::vector<llvm::Function *> kernelsOf(llvm::Module &module) {
  std::vector<llvm::Function *> kernels;
  for (llvm::Function &function : module)
    if (isKernel(function))
      kernels.push_back(&function);
  return kernels;
}

bool isCallTo(const llvm::Value &value, llvm::StringRef callee) {
  const auto *call = llvm::dyn_cast<llvm::CallInst>(&value);
  return call && call->getCalledOperand()->getName() == callee;
}

std::vector<llvm::CallInst *> callsTo(llvm::Module &module, llvm::StringRef name) {
  std::vector<llvm::CallInst *> calls;
  const llvm::Function *callee = module.getFunction(name);
  if (!callee)
    return calls;
  for (llvm::Function &function : module)
    for (llvm::Instruction &instruction : llvm::instructions(function))
      if (auto *call = llvm::dyn_cast<llvm::CallInst>(&instruction);
          call && call->getCalledOperand() == callee)
        calls.push_back(call);
  return calls;
}

void addCallers(llvm::SetVector<llvm::Function *> &functions) {
  for (size_t next = 0; next < functions.size(); ++next)
    for (llvm::User *user : functions[next]->users())
      if (auto *call = llvm::dyn_cast<llvm::CallBase>(user))
        functions.insert(call->getFunction());
}

void eraseIfUnused(llvm::GlobalValue *value) {
  if (!value)
    return;
  value->removeDeadConstantUsers();
  if (value->use_empty())
    value->eraseFromParent();
}

void resolveAliases(llvm::Module &module) {
  for (llvm::GlobalAlias &alias : llvm::make_early_inc_range(module.aliases())) {
    alias.replaceAllUsesWith(alias.getAliasee());
    alias.eraseFromParent();
  }
}

void ensureDebugLocation(llvm::IRBuilderBase &builder) {
  llvm::DISubprogram *scope = builder.GetInsertBlock()->getParent()->getSubprogram();
  if (scope && !builder.getCurrentDebugLocation())
    builder.SetCurrentDebugLocation(llvm::DILocation::get(builder.getContext(), 0, 0, scope));
}

llvm::OptimizationLevel optimizationLevelOf(const llvm::Module &module) {
  uint64_t highest = 0;
  for (const llvm::Function &function : module)
    highest = std::max(highest, function.getFnAttributeAsParsedInteger(OptimizationLevelAttribute));
  using Level = llvm::OptimizationLevel;
  const Level levels[] = {Level::O0, Level::O1, Level::O2, Level::O3};
  return levels[std::min<uint64_t>(highest, 3)];
}

static void internalizeLinked(llvm::Module &module, const llvm::StringSet<> &names) {
  for (const llvm::StringRef name : names.keys()) {
    llvm::GlobalValue *value = module.getNamedValue(name);
    if (!value || value->isDeclaration() || value->hasAppendingLinkage())
      continue;
    value->setLinkage(llvm::GlobalValue::InternalLinkage);
    if (auto *object = llvm::dyn_cast<llvm::GlobalObject>(value))
      object->setComdat(nullptr);
    // The optimiser deletes a call whose convention is not its callee's.
    if (auto *function = llvm::dyn_cast<llvm::Function>(value))
      for (llvm::User *user : function->users())
        if (auto *call = llvm::dyn_cast<llvm::CallBase>(user);
            call && call->getCalledOperand() == function)
          call->setCallingConv(function->getCallingConv());
  }
}

llvm::Error linkLibrary(llvm::Module &module, llvm::StringRef path) {
  auto buffer = readFile(path);
  if (!buffer)
    return buffer.takeError();
  auto library = llvm::getOwningLazyBitcodeModule(std::move(*buffer), module.getContext());
  if (!library)
    return llvm::createFileError(path, library.takeError());
  // The image's settings win over those that the library was built with.
  (*library)->setTargetTriple(module.getTargetTriple());
  (*library)->setDataLayout(module.getDataLayout());
  for (const char *name : {"llvm.module.flags", "llvm.ident"})
    if (llvm::NamedMDNode *node = (*library)->getNamedMetadata(name))
      (*library)->eraseNamedMetadata(node);
  if (llvm::Linker::linkModules(module, std::move(*library), llvm::Linker::LinkOnlyNeeded,
                                internalizeLinked))
    return llvm::createStringError("cannot link the device library '" + path + "'");
  return llvm::Error::success();
}

unsigned genericAddressSpace(const llvm::Module &module) {
  return DeviceAbi::of(module).genericAddressSpace();
}

llvm::CallInst *callLibrary(llvm::IRBuilderBase &builder, llvm::StringRef name, llvm::Type *result,
                            llvm::ArrayRef<llvm::Value *> arguments) {
  llvm::Module &module = *builder.GetInsertBlock()->getModule();
  llvm::SmallVector<llvm::Type *> parameters;
  for (const llvm::Value *argument : arguments)
    parameters.push_back(argument->getType());
  auto *type = llvm::FunctionType::get(result, parameters, /*isVarArg=*/false);
  llvm::Function *function = module.getFunction(name);
  if (!function) {
    function = llvm::Function::Create(type, llvm::GlobalValue::ExternalLinkage, name, module);
    function->setDoesNotThrow();
    function->setCallingConv(DeviceAbi::of(module).callingConvention());
  }
  llvm::CallInst *call = builder.CreateCall(type, function, arguments);
  call->setCallingConv(function->getCallingConv());
  return call;
}

/// A copy of the closure may have turned the load of a pointer into one of an integer.
static bool isLoadedFromArguments(const llvm::Instruction &pointer) {
  const auto *load = llvm::dyn_cast<llvm::LoadInst>(
      llvm::isa<llvm::IntToPtrInst>(pointer) ? pointer.getOperand(0) : &pointer);
  if (!load)
    return false;
  const auto *argument = llvm::dyn_cast<llvm::Argument>(
      llvm::getUnderlyingObject(load->getPointerOperand(), /*MaxLookup=*/0));
  // A `mutable` capture may come to hold any address. Nothing writes the launch information.
  return argument &&
         (argument->getArgNo() == 1 || (argument->getArgNo() == 0 && argument->onlyReadsMemory()));
}

void markArgumentPointersGlobal(llvm::Function &kernel, unsigned globalAddressSpace) {
  auto *generic =
      llvm::PointerType::get(kernel.getContext(), genericAddressSpace(*kernel.getParent()));
  auto *global = llvm::PointerType::get(kernel.getContext(), globalAddressSpace);
  if (generic == global)
    return;
  std::vector<llvm::Instruction *> pointers;
  for (llvm::Instruction &instruction : llvm::instructions(kernel))
    if (instruction.getType() == generic && isLoadedFromArguments(instruction))
      pointers.push_back(&instruction);
  // Address-space inference follows the round trip into every access.
  for (llvm::Instruction *pointer : pointers) {
    llvm::IRBuilder<> builder(pointer->getNextNode());
    llvm::Value *narrowed = builder.CreateAddrSpaceCast(pointer, global);
    pointer->replaceUsesWithIf(builder.CreateAddrSpaceCast(narrowed, generic),
                               [&](const llvm::Use &use) { return use.getUser() != narrowed; });
  }
}

} // namespace dpcxx
