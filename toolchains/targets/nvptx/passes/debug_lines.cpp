#include "toolchains/targets/nvptx/passes/debug_lines.hpp"

#include <llvm/IR/DebugInfo.h>

namespace dpcxx::nvptx {

void keepOnlyLineDirectives(llvm::Module &module) {
  llvm::NamedMDNode *units = module.getNamedMetadata("llvm.dbg.cu");
  if (!units)
    return;
  llvm::stripNonLineTableDebugInfo(module);
  llvm::DebugInfoFinder found;
  found.processModule(module);
  units->clearOperands();
  llvm::DenseMap<llvm::DICompileUnit *, llvm::DICompileUnit *> replacements;
  for (llvm::DICompileUnit *unit : found.compile_units()) {
    replacements[unit] = llvm::DICompileUnit::getDistinct(
        module.getContext(), unit->getSourceLanguage(), unit->getFile(), unit->getProducer(), true,
        "", 0, "", llvm::DICompileUnit::DebugDirectivesOnly, nullptr, nullptr, nullptr, nullptr,
        nullptr, 0, false, false, llvm::DICompileUnit::DebugNameTableKind::None, false, "", "");
    units->addOperand(replacements[unit]);
  }
  for (llvm::DISubprogram *subprogram : found.subprograms())
    if (llvm::DICompileUnit *unit = replacements.lookup(subprogram->getUnit()))
      subprogram->replaceUnit(unit);
}

} // namespace dpcxx::nvptx
