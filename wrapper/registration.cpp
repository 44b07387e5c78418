#include "wrapper/registration.hpp"

#include "wrapper/object_format.hpp"

#include <llvm/ADT/StringSet.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace dpcxx {

// The structures below are built field by field, in the order of their declarations.
static_assert(sizeof(abi::Kernel) == 80 && sizeof(abi::SpecializationConstant) == 24 &&
              sizeof(abi::Image) == 104 && sizeof(abi::ImageTable) == 24 &&
              sizeof(abi::Variable) == 24 && sizeof(abi::VariableTable) == 24);

namespace {

class TableBuilder {
public:
  explicit TableBuilder(llvm::Module &module) : module(module), builder(module.getContext()) {}

  void addImage(const LinkedImage &image) {
    const ImageFormat &format = *image.format;
    const std::string bytes = writeImageRecord(image);
    const OffloadRecord record = llvm::cantFail(readRecords(bytes)).front();
    llvm::GlobalVariable *stored = dataIn(ImageSection, bytes);
    const auto inRecord = [&](llvm::StringRef part) {
      return llvm::ConstantExpr::getInBoundsGetElementPtr(
          builder.getInt8Ty(), stored, builder.getInt64(part.data() - bytes.data()));
    };
    const bool isOutside = image.isInCodeSection();
    const auto compression =
        record.isCompressed() ? abi::Compression::Zlib : abi::Compression::None;

    const ImageProperties &properties = image.properties;
    for (const ImageProperties::DeviceOnlyGlobal &global : properties.deviceOnlyGlobals)
      addVariable(global);
    images.push_back(structOf({
        builder.getInt32(llvm::to_underlying(format.traits.number)),
        builder.getInt32(llvm::to_underlying(compression)),
        inRecord(record.field("triple")),
        inRecord(record.field("arch")),
        inRecord(record.field("compile-opts")),
        isOutside ? inCodeSection(format, image.code) : inRecord(record.stored),
        builder.getInt64(isOutside ? image.code.size() : record.stored.size()),
        builder.getInt64(image.code.size()),
        arrayOf(properties.kernels, [&](const auto &each) { return kernel(each, format); }),
        builder.getInt64(properties.kernels.size()),
        arrayOf(properties.specializationConstants,
                [&](const auto &each) { return specializationConstant(each); }),
        builder.getInt64(properties.specializationConstants.size()),
        arrayOf(properties.deviceGlobals, [&](const std::string &each) { return string(each); }),
        builder.getInt64(properties.deviceGlobals.size()),
    }));
  }

  void finish(llvm::ArrayRef<std::string> unitIds) {
    // The section marks the object as device-linked, even if it has no image.
    llvm::GlobalVariable *marker = dataIn(ImageSection, llvm::StringRef("\0\0\0\0\0\0\0\0", 8));
    retained.push_back(marker);
    for (const std::string &id : unitIds)
      llvm::GlobalAlias::create(llvm::GlobalValue::WeakAnyLinkage, FinishedUnitPrefix + id, marker)
          ->setVisibility(llvm::GlobalValue::HiddenVisibility);
    llvm::appendToCompilerUsed(module, retained);
    if (images.empty())
      return;
    if (!variables.empty())
      registerTable(variables, "variables");
    llvm::Function *constructor = registerTable(images, "images");
    if (annotationSwitch)
      setAnnotationSwitch(*constructor);
  }

private:
  llvm::Constant *null() { return llvm::ConstantPointerNull::get(builder.getPtrTy()); }

  llvm::GlobalVariable *constant(llvm::Constant *value) {
    return new llvm::GlobalVariable(module, value->getType(), /*isConstant=*/true,
                                    llvm::GlobalValue::PrivateLinkage, value);
  }

  llvm::GlobalVariable *data(llvm::StringRef bytes) {
    llvm::GlobalVariable *global =
        constant(llvm::ConstantDataArray::getString(module.getContext(), bytes, /*AddNull=*/false));
    global->setAlignment(llvm::Align(8));
    return global;
  }

  llvm::GlobalVariable *dataIn(llvm::StringRef section, llvm::StringRef bytes) {
    llvm::GlobalVariable *global = data(bytes);
    global->setSection(section);
    return global;
  }

  llvm::Constant *string(llvm::StringRef text) {
    llvm::Constant *&known = strings[text];
    if (!known)
      known = builder.CreateGlobalString(text, "", 0, &module);
    return known;
  }

  llvm::Constant *hiddenSymbol(llvm::StringRef name) {
    llvm::GlobalVariable *symbol = module.getOrInsertGlobal(name, builder.getInt8Ty());
    symbol->setVisibility(llvm::GlobalValue::HiddenVisibility);
    return symbol;
  }

  static llvm::Constant *structOf(llvm::ArrayRef<llvm::Constant *> fields) {
    return llvm::ConstantStruct::getAnon(fields);
  }

  template <typename Items, typename Build>
  llvm::Constant *arrayOf(const Items &items, Build build) {
    std::vector<llvm::Constant *> elements;
    for (const auto &item : items)
      elements.push_back(build(item));
    if (elements.empty())
      return null();
    return constant(llvm::ConstantArray::get(
        llvm::ArrayType::get(elements.front()->getType(), elements.size()), elements));
  }

  llvm::Constant *inCodeSection(const ImageFormat &format, llvm::StringRef bytes) {
    llvm::GlobalVariable *code = dataIn(format.traits.codeSection, bytes);
    if (llvm::GlobalVariable *descriptor = format.describe(*code))
      retained.push_back(descriptor);
    return code;
  }

  /// Objects that were device-linked apart meet only in the host link. The linker merges equal
  /// definitions of a name, which share a group, and refuses different ones as duplicates.
  void claimName(const KernelRecord &record) {
    const std::string name = "__dpcxx_only_kernel_named_" + record.name;
    if (record.fileLocalName || module.getNamedValue(name))
      return;
    llvm::GlobalVariable *claim = constant(builder.getInt8(0));
    claim->setName(name);
    claim->setLinkage(llvm::GlobalValue::ExternalLinkage);
    claim->setVisibility(llvm::GlobalValue::HiddenVisibility);
    claim->setComdat(module.getOrInsertComdat(
        "__dpcxx_kernel_" + checksumOf(record.name + " " + record.definitionHash)));
  }

  llvm::Constant *kernel(const ImageProperties::Kernel &kernel, const ImageFormat &format) {
    const KernelRecord &record = kernel.record;
    claimName(record);
    return structOf({
        string(kernel.symbol),
        string(record.name),
        string(record.displayName),
        format.isHostCode() ? hiddenSymbol(format.traits.hostEntryPrefix.str() + kernel.entry)
                            : null(),
        builder.getInt64(record.requiredAspects),
        llvm::ConstantDataArray::get(module.getContext(), record.requiredWorkGroupSize),
        builder.getInt32(record.requiredWorkGroupDimensions),
        builder.getInt32(record.requiredSubGroupSize),
        builder.getInt32(record.closureSize),
        builder.getInt32(record.flags),
        builder.getInt32(0),
        string(kernel.entry),
    });
  }

  llvm::Constant *specializationConstant(const ImageProperties::SpecializationConstant &value) {
    const bool isSwitch = value.symbol == AnnotationSwitchSymbol;
    if (isSwitch && !annotationSwitch) {
      annotationSwitch = data(value.defaultValue);
      annotationSwitch->setConstant(false);
    }
    return structOf({string(value.symbol), isSwitch ? annotationSwitch : data(value.defaultValue),
                     builder.getInt32(value.offset), builder.getInt32(value.defaultValue.size())});
  }

  void addVariable(const ImageProperties::DeviceOnlyGlobal &global) {
    if (!variableSymbols.insert(global.symbol).second)
      return;
    llvm::GlobalVariable *value = global.initialValue.empty()
                                      ? constant(llvm::Constant::getNullValue(
                                            llvm::ArrayType::get(builder.getInt8Ty(), global.size)))
                                      : data(global.initialValue);
    // Then zeros take no room in the file.
    value->setConstant(false);
    variables.push_back(structOf({string(global.symbol), value, builder.getInt64(global.size)}));
  }

  /// Registers a table of images or variables, and returns the constructor that does so.
  llvm::Function *registerTable(const std::vector<llvm::Constant *> &entries,
                                const std::string &kind) {
    llvm::Constant *table = constant(
        structOf({builder.getInt32(abi::ImageTableVersion), builder.getInt32(entries.size()),
                  arrayOf(entries, std::identity()), hiddenSymbol("__dso_handle")}));
    // Before the user's first constructor and after the last destructor, which may run kernels.
    constexpr int Priority = 1;
    llvm::Function *constructor = passTable(table, "register_" + kind + "_v2");
    llvm::appendToGlobalCtors(module, constructor, Priority);
    llvm::appendToGlobalDtors(module, passTable(table, "unregister_" + kind + "_v2"), Priority);
    return constructor;
  }

  /// Defines a function that passes the table to the runtime's function `__dpcxx_<name>`.
  llvm::Function *passTable(llvm::Constant *table, llvm::StringRef name) {
    auto *function =
        llvm::Function::Create(llvm::FunctionType::get(builder.getVoidTy(), false),
                               llvm::GlobalValue::InternalLinkage, "dpcxx." + name, module);
    builder.SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), "", function));
    builder.CreateCall(module.getOrInsertFunction("__dpcxx_" + name.str(), builder.getVoidTy(),
                                                  builder.getPtrTy()),
                       table);
    builder.CreateRetVoid();
    return function;
  }

  void setAnnotationSwitch(llvm::Function &constructor) {
    builder.SetInsertPoint(constructor.getEntryBlock().begin());
    llvm::Value *setting = builder.CreateCall(
        module.getOrInsertFunction("getenv", builder.getPtrTy(), builder.getPtrTy()),
        string("INTEL_ENABLE_OFFLOAD_ANNOTATIONS"));
    builder.CreateStore(builder.CreateZExt(builder.CreateIsNotNull(setting), builder.getInt8Ty()),
                        annotationSwitch);
  }

  llvm::Module &module;
  llvm::IRBuilder<> builder;
  llvm::StringMap<llvm::Constant *> strings;
  std::vector<llvm::Constant *> images, variables;
  llvm::StringSet<> variableSymbols;
  std::vector<llvm::GlobalValue *> retained;
  llvm::GlobalVariable *annotationSwitch = nullptr;
};

} // namespace

void addRegistration(llvm::Module &module, llvm::ArrayRef<LinkedImage> images,
                     llvm::ArrayRef<std::string> unitIds) {
  TableBuilder tables(module);
  for (const LinkedImage &image : images)
    tables.addImage(image);
  tables.finish(unitIds);
}

} // namespace dpcxx
