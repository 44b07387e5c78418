#include "toolchains/targets/spirv/translator.hpp"

#include "toolchains/device/link/linked_units.hpp"
#include "toolchains/device/passes/image_tools.hpp"
#include "toolchains/targets/spirv/engines.hpp"
#include "toolchains/targets/spirv/passes/instructions.hpp"
#include "wrapper/kernel_record.hpp"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>

using namespace llvm;

namespace dpcxx {

static constexpr StringRef TableName = "__dpcxx_symbol_table";

static AttributeSet attributesOf(const GlobalObject &object) {
  const auto *function = dyn_cast<Function>(&object);
  return function ? function->getAttributes().getFnAttrs()
                  : cast<GlobalVariable>(object).getAttributes();
}

static json::Object describe(const GlobalObject &object) {
  json::Object attributes;
  for (const Attribute &attribute : attributesOf(object))
    if (attribute.isStringAttribute() && attribute.getKindAsString().starts_with("dpcxx-"))
      attributes[attribute.getKindAsString()] = attribute.getValueAsString();
  json::Object entry{{"linkage", static_cast<int>(object.getLinkage())},
                     {"attributes", std::move(attributes)}};
  if (isa<GlobalVariable>(object) && !object.isDeclaration())
    entry["size"] = object.getDataLayout().getTypeAllocSize(object.getValueType()).getFixedValue();
  return entry;
}

void prepareRelocatable(Module &module) {
  json::Object table;
  for (GlobalObject &object : module.global_objects()) {
    if (object.getName().starts_with("llvm."))
      continue;
    const AttributeSet attributes = attributesOf(object);
    const bool isNamed = attributes.hasAttribute(VariableAttribute) ||
                         (isa<Function>(object) && isKernel(cast<Function>(object)));
    object.setComdat(nullptr);
    if (!isNamed && object.isDiscardableIfUnused()) {
      object.setLinkage(GlobalValue::InternalLinkage);
      continue;
    }
    table[object.getName().str()] = describe(object);
    object.setLinkage(GlobalValue::ExternalLinkage);
  }
  Constant *text = ConstantDataArray::getString(
      module.getContext(), formatv("{0}", json::Value(std::move(table))).str());
  new GlobalVariable(module, text->getType(), true, GlobalValue::ExternalLinkage, text, TableName,
                     nullptr, GlobalValue::NotThreadLocal, spirv::Global);
  for (CallInst *trap : callsTo(module, "llvm.trap")) {
    IRBuilder<> builder(trap);
    spirv::replace(*trap, callLibrary(builder, "__dpcxx_trap", builder.getVoidTy(), {}));
  }
}

static std::string bytesOf(GlobalVariable &variable, uint64_t size) {
  std::string bytes(size, 0);
  for (uint64_t i = 0; i < size; ++i)
    if (auto *byte = dyn_cast_or_null<ConstantInt>(ConstantFoldLoadFromConst(
            variable.getInitializer(), Type::getInt8Ty(variable.getContext()), APInt(64, i),
            variable.getDataLayout())))
      bytes[i] = static_cast<char>(byte->getZExtValue());
  return bytes;
}

static void restore(GlobalObject &object, const json::Object &entry) {
  const int64_t linkage = entry.getInteger("linkage").value_or(-1);
  if (linkage >= 0 && linkage <= GlobalValue::CommonLinkage && !object.isDeclaration())
    object.setLinkage(static_cast<GlobalValue::LinkageTypes>(linkage));
  auto *variable = dyn_cast<GlobalVariable>(&object);
  if (const json::Object *attributes = entry.getObject("attributes"))
    for (const auto &[name, value] : *attributes) {
      if (variable)
        variable->addAttribute(name, value.getAsString().value_or(""));
      else
        cast<Function>(object).addFnAttr(name, value.getAsString().value_or(""));
    }
  // Legalisation has padded the default value.
  if (variable && variable->hasAttribute(VariableAttribute) && variable->hasInitializer()) {
    const uint64_t padded = object.getDataLayout().getTypeAllocSize(object.getValueType());
    const uint64_t size = std::min<uint64_t>(entry.getInteger("size").value_or(-1), padded);
    variable->replaceInitializer(
        ConstantDataArray::getString(object.getContext(), bytesOf(*variable, size), false));
  }
}

static Error applyTable(Module &module) {
  GlobalVariable *variable = module.getGlobalVariable(TableName);
  if (!variable || !variable->hasInitializer())
    return Error::success();
  const std::string text =
      bytesOf(*variable, module.getDataLayout().getTypeAllocSize(variable->getValueType()));
  variable->eraseFromParent();
  Expected<json::Value> table = json::parse(StringRef(text).rtrim('\0'));
  if (!table || !table->getAsObject()) {
    consumeError(table.takeError());
    return createStringError("the SPIR-V module's symbol table is damaged");
  }
  for (const auto &[name, entry] : *table->getAsObject())
    if (auto *object = dyn_cast_or_null<GlobalObject>(module.getNamedValue(name));
        object && entry.getAsObject())
      restore(*object, *entry.getAsObject());
  return Error::success();
}

Expected<std::unique_ptr<Module>> readSpirV(StringRef spirv, StringRef translatorPath,
                                            LLVMContext &context) {
  Expected<std::string> bitcode =
      spirv::runTranslator(translatorPath, {"-r", "--spirv-target-env=SPV-IR"}, spirv);
  if (!bitcode)
    return bitcode.takeError();
  Expected<std::unique_ptr<Module>> module =
      parseBitcodeFile(MemoryBufferRef(*bitcode, "device"), context);
  if (!module)
    return module;
  if ((*module)->getTargetTriple().getArch() != Triple::spir64)
    return createStringError("the SPIR-V module does not have 64-bit addresses");
  for (NamedMDNode &node : make_early_inc_range((*module)->named_metadata()))
    node.eraseFromParent();
  // SPIR-V does not say which functions reach a barrier.
  for (Function &function : **module)
    if (!function.isIntrinsic())
      function.setConvergent();
  if (Error error = applyTable(**module))
    return error;
  return module;
}

} // namespace dpcxx
