#include "toolchains/device/link/linked_units.hpp"

#include <llvm/IR/Constants.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace dpcxx {

/// Each operand is !{id, "linked" or "supplier", !{!{name, nodes...}...}, !{retained variables}}.
constexpr llvm::StringLiteral UnitList = "dpcxx.units";

static llvm::MDNode *takeRetainedVariables(llvm::Module &module) {
  llvm::SmallVector<llvm::GlobalValue *> used;
  for (const bool isCompilerUsed : {false, true})
    if (llvm::GlobalVariable *list = llvm::collectUsedGlobalVariables(module, used, isCompilerUsed))
      list->eraseFromParent();
  llvm::erase_if(used, [](const llvm::GlobalValue *value) {
    return !llvm::isa<llvm::GlobalVariable>(value) || !value->hasSection();
  });
  // Metadata alone does not make the linker take them.
  llvm::appendToCompilerUsed(module, used);
  llvm::SmallVector<llvm::Metadata *> variables;
  for (llvm::GlobalValue *value : used)
    variables.push_back(llvm::ConstantAsMetadata::get(value));
  return llvm::MDTuple::get(module.getContext(), variables);
}

static llvm::MDNode *takeNamedMetadata(llvm::Module &module) {
  llvm::LLVMContext &context = module.getContext();
  llvm::SmallVector<llvm::Metadata *> lists;
  for (llvm::NamedMDNode &named : llvm::make_early_inc_range(module.named_metadata())) {
    llvm::SmallVector<llvm::Metadata *> list = {llvm::MDString::get(context, named.getName())};
    llvm::append_range(list, named.operands());
    lists.push_back(llvm::MDTuple::get(context, list));
    if (named.getName() != "llvm.dbg.cu")
      module.eraseNamedMetadata(&named);
  }
  // Without these, LLVM drops the linked module's debug information when it reads it.
  if (module.getNamedMetadata("llvm.dbg.cu"))
    module.addModuleFlag(llvm::Module::Warning, "Debug Info Version", llvm::DEBUG_METADATA_VERSION);
  return llvm::MDTuple::get(context, lists);
}

void recordUnit(llvm::Module &module, llvm::StringRef id, bool hasKernelsLinked) {
  llvm::LLVMContext &context = module.getContext();
  llvm::Metadata *fields[] = {
      llvm::MDString::get(context, id),
      llvm::MDString::get(context, hasKernelsLinked ? "linked" : "supplier"),
      takeNamedMetadata(module), takeRetainedVariables(module)};
  module.getOrInsertNamedMetadata(UnitList)->addOperand(llvm::MDTuple::get(context, fields));
  for (llvm::Function &function : module)
    if (!function.isDeclaration())
      function.addFnAttr(UnitAttribute, id);
}

LinkedUnits readLinkedUnits(const llvm::Module &module) {
  const auto text = [](const llvm::MDNode *node, unsigned index) {
    return llvm::cast<llvm::MDString>(node->getOperand(index))->getString();
  };
  LinkedUnits units;
  const llvm::NamedMDNode *records = module.getNamedMetadata(UnitList);
  if (!records)
    return units;
  for (const llvm::MDNode *record : records->operands()) {
    LinkedUnit &unit = units[text(record, 0)];
    unit.hasKernelsLinked = text(record, 1) == "linked";
    for (const llvm::MDOperand &named :
         llvm::cast<llvm::MDNode>(record->getOperand(2))->operands()) {
      const auto *list = llvm::cast<llvm::MDNode>(named);
      unit.namedMetadata.push_back({text(list, 0), {}});
      for (const llvm::MDOperand &node : list->operands().drop_front())
        unit.namedMetadata.back().second.push_back(llvm::cast<llvm::MDNode>(node));
    }
    for (const llvm::MDOperand &value : llvm::cast<llvm::MDNode>(record->getOperand(3))->operands())
      if (auto *variable = llvm::mdconst::dyn_extract_or_null<llvm::GlobalVariable>(value))
        unit.retained.push_back(variable);
  }
  return units;
}

} // namespace dpcxx
