// What directives do with macros, which is their only way to act on a header or it on them.
#pragma once

#include "toolchains/frontend/header_cache/layer.hpp"

#include <clang/Lex/PPCallbacks.h>
#include <clang/Lex/Token.h>

#include <set>

namespace dpcxx::frontend {

struct MacroUses {
  /// The macros that the directives define or undefine, and the names that they look up.
  std::set<std::string> changed, tested;

  /// Fails unless the directives and the layer's headers give the same in either order.
  llvm::Error checkCommuteWith(const Manifest &) const;
};

/// Follows a preprocessor that has met nothing but directives so far.
class MacroUseRecorder : public clang::PPCallbacks {
public:
  /// The preprocessor owns the result.
  static const MacroUseRecorder &attachTo(clang::Preprocessor &);

  MacroUses uses() const;

private:
  explicit MacroUseRecorder(const clang::Preprocessor &preprocessor) : preprocessor(preprocessor) {}

  void MacroDefined(const clang::Token &, const clang::MacroDirective *) override;
  void MacroUndefined(const clang::Token &, const clang::MacroDefinition &,
                      const clang::MacroDirective *) override;
  void MacroExpands(const clang::Token &, const clang::MacroDefinition &, clang::SourceRange,
                    const clang::MacroArgs *) override;
  void FileSkipped(const clang::FileEntryRef &, const clang::Token &,
                   clang::SrcMgr::CharacteristicKind) override;
  void see(const clang::Token &);
  void change(const clang::Token &name);

  const clang::Preprocessor &preprocessor;
  std::set<std::string> changed, guards;
  llvm::SmallVector<clang::Token> seen;
};

} // namespace dpcxx::frontend
