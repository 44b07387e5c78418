#include "toolchains/frontend/header_cache/macro_uses.hpp"

#include "toolchains/frontend/header_cache/directives.hpp"

#include <clang/Lex/Preprocessor.h>

namespace dpcxx::frontend {

using namespace clang;
using llvm::createStringError;

llvm::Error MacroUses::checkCommuteWith(const Manifest &headers) const {
  if (headers.poisonsNames)
    return createStringError("a header poisons names");
  for (const std::string &macro : changed)
    if (headers.mentioned.contains(macro))
      return createStringError("the macro '" + macro +
                               "' is set before headers that use that name");
  for (const std::string &name : tested)
    if (headers.changedMacros.contains(name))
      return createStringError("the macro '" + name + "' is tested before headers that set it");
  return llvm::Error::success();
}

const MacroUseRecorder &MacroUseRecorder::attachTo(Preprocessor &preprocessor) {
  auto *const recorder = new MacroUseRecorder(preprocessor);
  preprocessor.addPPCallbacks(std::unique_ptr<PPCallbacks>(recorder));
  preprocessor.setPreprocessToken(true);
  preprocessor.setTokenWatcher([recorder](const Token &token) { recorder->see(token); });
  return *recorder;
}

MacroUses MacroUseRecorder::uses() const {
  MacroUses uses{.changed = changed, .tested = guards};
  for (const Token &token : seen)
    uses.tested.emplace(token.getIdentifierInfo()->getName());
  return uses;
}

void MacroUseRecorder::MacroDefined(const Token &name, const MacroDirective *) { change(name); }

void MacroUseRecorder::MacroUndefined(const Token &name, const MacroDefinition &,
                                      const MacroDirective *) {
  change(name);
}

void MacroUseRecorder::MacroExpands(const Token &name, const MacroDefinition &, clang::SourceRange,
                                    const MacroArgs *) {
  see(name);
}

void MacroUseRecorder::FileSkipped(const FileEntryRef &file, const Token &,
                                   SrcMgr::CharacteristicKind) {
  HeaderSearch &search = preprocessor.getHeaderSearchInfo();
  if (const IdentifierInfo *guard =
          search.getFileInfo(file).getControllingMacro(search.getExternalLookup()))
    guards.emplace(guard->getName());
}

void MacroUseRecorder::see(const Token &token) {
  if (!token.isAnnotation() && token.isNot(tok::raw_identifier) && token.getIdentifierInfo())
    seen.push_back(token);
}

/// A definition looks nothing up, not even the names in its body.
void MacroUseRecorder::change(const Token &name) {
  while (!seen.empty() && seen.pop_back_val().getLocation() != name.getLocation())
    continue;
  if (!isPredefined(preprocessor, name.getLocation()))
    changed.emplace(name.getIdentifierInfo()->getName());
}

} // namespace dpcxx::frontend
