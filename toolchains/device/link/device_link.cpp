// The step `device-link`: joins one target's units into one module.
#include "phases/steps/link_steps.hpp"
#include "support/files.hpp"
#include "support/pack.hpp"
#include "toolchains/device/link/linked_units.hpp"
#include "toolchains/device/passes/image_tools.hpp"
#include "toolchains/steps/llvm_setup.hpp"
#include "toolchains/steps/module_files.hpp"
#include "wrapper/device_unit.hpp"
#include "wrapper/kernel_record.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Linker/Linker.h>

namespace dpcxx {

namespace {

struct Input {
  DeviceUnit unit;
  bool isSupplier = false;
  /// Only its symbols are read until it is linked.
  std::unique_ptr<llvm::Module> module;
};

class DeviceLinker {
public:
  DeviceLinker(Step &step, llvm::Module &output) : step(step), output(output), linker(output) {}

  /// Takes every unit but the suppliers, and those of them that define something missing.
  llvm::Error link(std::vector<Input> &inputs) {
    std::vector<Input *> taken;
    llvm::StringMap<Input *> offered;
    for (Input &input : inputs) {
      if (!input.isSupplier)
        taken.push_back(&input);
      for (const llvm::GlobalValue &value : input.module->global_values())
        if (!value.isDeclarationForLinker() && !value.hasLocalLinkage())
          offered.try_emplace(value.getName(), &input);
    }
    llvm::SmallPtrSet<const Input *, 16> isTaken(llvm::from_range, taken);
    for (size_t next = 0; next < taken.size(); ++next)
      for (const llvm::GlobalValue &value : taken[next]->module->global_values()) {
        if (!value.isDeclaration())
          continue;
        wanted.insert(value.getName());
        if (Input *owner = offered.lookup(value.getName()); owner && isTaken.insert(owner).second)
          taken.push_back(owner);
      }
    for (Input *input : taken)
      if (llvm::Error error = add(*input))
        return error;
    return llvm::Error::success();
  }

  /// The annotation wrappers call the user's stubs and read a specialization constant, so they
  /// cannot wait for the back end like the rest of the library.
  llvm::Error linkAnnotations(llvm::StringRef libraryPath) {
    if (llvm::none_of(output, [](const llvm::Function &function) {
          return function.isDeclaration() && function.getName().starts_with(AnnotationPrefix);
        }))
      return llvm::Error::success();
    auto library = loadModule(step, libraryPath, output.getContext());
    if (!library)
      return library.takeError();
    for (llvm::Function &function : **library)
      if (!function.hasLocalLinkage() && !function.getName().starts_with(AnnotationPrefix)) {
        function.deleteBody();
        function.setComdat(nullptr);
      }
    for (llvm::NamedMDNode &named : llvm::make_early_inc_range((*library)->named_metadata()))
      (*library)->eraseNamedMetadata(&named);
    eraseHostOnlyParts(**library);
    return merge(std::move(*library), libraryPath, llvm::Linker::LinkOnlyNeeded);
  }

private:
  llvm::Error add(Input &input) {
    llvm::Module &module = *input.module;
    if (llvm::Error error = module.materializeAll())
      return llvm::createFileError(input.unit.sourceName, std::move(error));
    if (output.getTargetTriple().empty()) {
      output.setTargetTriple(module.getTargetTriple());
      output.setDataLayout(module.getDataLayout());
    }
    if (module.getTargetTriple().getArch() != output.getTargetTriple().getArch())
      return llvm::createStringError(llvm::Twine("'") + input.unit.sourceName + "' is code for " +
                                     module.getTargetTriple().str() + ", not for " +
                                     output.getTargetTriple().str());
    eraseHostOnlyParts(module);
    for (llvm::Function *kernel : kernelsOf(module))
      if (input.isSupplier || !admitKernel(*kernel, input.unit))
        discardKernel(*kernel);
    for (llvm::GlobalValue &value : module.global_values())
      settleLinkage(value, input);
    moveCallPathsToCalls(module);
    recordUnit(module, input.unit.id, !input.isSupplier);
    return merge(std::move(input.module), input.unit.sourceName, llvm::Linker::None);
  }

  llvm::Error merge(std::unique_ptr<llvm::Module> module, llvm::StringRef name, unsigned flags) {
    module->setTargetTriple(output.getTargetTriple());
    module->setDataLayout(output.getDataLayout());
    if (linker.linkInModule(std::move(module), flags))
      return llvm::createStringError("cannot link the device code of '" + name + "'");
    return llvm::Error::success();
  }

  static void eraseHostOnlyParts(llvm::Module &module) {
    module.setModuleInlineAsm("");
    for (const char *name : {"llvm.global_ctors", "llvm.global_dtors", "llvm.global.annotations"})
      if (llvm::GlobalVariable *list = module.getNamedGlobal(name))
        list->eraseFromParent();
  }

  /// The linker drops a local function that nothing calls.
  static void discardKernel(llvm::Function &kernel) {
    clearKernelRecord(kernel);
    kernel.setLinkage(llvm::GlobalValue::InternalLinkage);
  }

  /// Gives the kernel its program-wide names. False if the program has it already.
  bool admitKernel(llvm::Function &kernel, const DeviceUnit &unit) {
    KernelRecord record = getKernelRecord(kernel).value_or(KernelRecord());
    if (record.fileLocal)
      kernel.setName(qualifyWithUnit(kernel.getName(), unit.id));
    if (record.fileLocalName)
      record.name = qualifyWithUnit(record.name, unit.id);
    setKernelRecord(kernel, record);
    kernel.setLinkage(llvm::GlobalValue::ExternalLinkage);

    const auto &[first, firstUnit] =
        kernelsByName.try_emplace(record.name, record, &unit).first->second;
    if (firstUnit != &unit && !seenDefinitions.contains(record.name + record.definitionHash))
      reportClash(first, *firstUnit, record, unit);
    seenDefinitions.insert(record.name + record.definitionHash);
    return kernelSymbols.insert(kernel.getName()).second;
  }

  void reportClash(const KernelRecord &first, const DeviceUnit &firstUnit,
                   const KernelRecord &second, const DeviceUnit &secondUnit) {
    step.report({.message = "two different kernels are named '" + second.displayName +
                            "'; this one is compiled in '" + secondUnit.sourceName + "'",
                 .range = {second.file, second.line, second.column},
                 .notes = {{.severity = Severity::Note,
                            .message = "the other is here, compiled in '" + firstUnit.sourceName +
                                       "'; give each kernel a name of its own, or none",
                            .range = {first.file, first.line, first.column}}}});
  }

  /// Whether another file's code may use this definition, or must share it.
  bool isShared(const llvm::GlobalValue &value, const Input &input) {
    if (value.hasLocalLinkage() || value.hasAvailableExternallyLinkage())
      return false;
    // Each file keeps its own inline functions, compiled with its own flags.
    if (value.hasLinkOnceLinkage())
      return llvm::isa<llvm::GlobalVariable>(value) || wanted.contains(value.getName());
    if (!value.hasExternalLinkage())
      return true;
    const auto [first, isNew] = strongDefinitions.try_emplace(value.getName(), &input.unit);
    if (!isNew && !input.isSupplier)
      step.report({.message = "'" + llvm::demangle(value.getName()) +
                              "' is defined for the device in both '" + first->second->sourceName +
                              "' and '" + input.unit.sourceName + "'"});
    return isNew;
  }

  void settleLinkage(llvm::GlobalValue &value, const Input &input) {
    auto *variable = llvm::dyn_cast<llvm::GlobalVariable>(&value);
    if (variable && variable->hasAttribute(VariableAttribute)) {
      if (variable->hasAttribute(FileLocalAttribute))
        variable->setName(qualifyWithUnit(variable->getName(), input.unit.id));
      if (variable->hasInitializer())
        variable->setLinkage(llvm::GlobalValue::WeakODRLinkage);
      if (variable->hasInitializer() && input.isSupplier)
        variable->addAttribute(DeviceOnlyAttribute);
    }
    if (value.isDeclaration() || value.hasAppendingLinkage())
      return;
    if (auto *function = llvm::dyn_cast<llvm::Function>(&value))
      function->setComdat(nullptr);
    if (!isShared(value, input)) {
      if (!value.hasLocalLinkage())
        value.setLinkage(llvm::GlobalValue::InternalLinkage);
      if (variable)
        variable->setComdat(nullptr);
      value.setName(value.getName() + LocalSuffix + input.unit.id);
    } else if (variable) {
      // It may end up in an image that holds nothing else of this file.
      variable->eraseMetadata(llvm::LLVMContext::MD_dbg);
    } else if (value.hasLinkOnceLinkage()) {
      value.setLinkage(llvm::GlobalValue::WeakODRLinkage);
    }
  }

  static void moveCallPathsToCalls(llvm::Module &module) {
    for (llvm::Function &function : module) {
      if (!function.hasFnAttribute(CallPathAttribute))
        continue;
      for (llvm::User *user : function.users())
        if (auto *call = llvm::dyn_cast<llvm::CallBase>(user))
          call->addFnAttr(function.getFnAttribute(CallPathAttribute));
      function.removeFnAttr(CallPathAttribute);
    }
  }

  Step &step;
  llvm::Module &output;
  llvm::Linker linker;
  llvm::StringSet<> wanted, kernelSymbols, seenDefinitions;
  llvm::StringMap<const DeviceUnit *> strongDefinitions;
  llvm::StringMap<std::pair<KernelRecord, const DeviceUnit *>> kernelsByName;
};

} // namespace

static llvm::Expected<std::vector<Input>> readInputs(llvm::StringRef path,
                                                     llvm::LLVMContext &context) {
  auto buffer = readFile(path);
  if (!buffer)
    return buffer.takeError();
  auto packages = readPack((*buffer)->getBuffer());
  if (!packages)
    return packages.takeError();
  std::vector<Input> inputs;
  for (const auto [index, package] : llvm::enumerate(*packages)) {
    auto units = readPackage(package);
    if (!units)
      return units.takeError();
    for (DeviceUnit &unit : *units) {
      auto module = llvm::getOwningLazyBitcodeModule(
          llvm::MemoryBuffer::getMemBufferCopy(std::exchange(unit.code, {})), context);
      if (!module)
        return llvm::createFileError(unit.sourceName, module.takeError());
      inputs.push_back({std::move(unit), index != 0, std::move(*module)});
    }
  }
  return inputs;
}

static llvm::Error runDeviceLink(const step::DeviceLink<Path> &options, Step &step) {
  llvm::LLVMContext &context = lastingContext();
  sendDiagnosticsTo(step, context);
  trustBitcode();
  auto inputs = readInputs(options.units, context);
  if (!inputs)
    return inputs.takeError();
  llvm::Module &output = *new llvm::Module("device", context);
  DeviceLinker linker(step, output);
  if (llvm::Error error = linker.link(*inputs))
    return error;
  if (!options.library.empty())
    if (llvm::Error error = linker.linkAnnotations(options.library))
      return error;
  return writeFile(options.linked, toBitcode(output));
}

static const StepRegistration DeviceLink(runDeviceLink);

} // namespace dpcxx
