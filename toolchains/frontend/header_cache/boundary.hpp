// Whether a compiler's state at the end of a layer is one that a precompiled header keeps whole.
#pragma once

#include <clang/Lex/PPCallbacks.h>
#include <llvm/ADT/StringMap.h>

#include <string>

namespace clang {
class Preprocessor;
class Sema;
} // namespace clang

namespace dpcxx::frontend {

/// Sees the whole layer being preprocessed.
class BoundaryCheck : public clang::PPCallbacks {
public:
  explicit BoundaryCheck(const clang::Preprocessor &preprocessor) : preprocessor(preprocessor) {}

  /// Why the layer cannot end here, or nothing.
  std::string refusal(clang::Sema &) const;

private:
  void PragmaDirective(clang::SourceLocation, clang::PragmaIntroducerKind) override;
  void MacroExpands(const clang::Token &name, const clang::MacroDefinition &, clang::SourceRange,
                    const clang::MacroArgs *) override;
  void MacroDefined(const clang::Token &name, const clang::MacroDirective *) override;
  void refuse(clang::SourceLocation, const llvm::Twine &reason);

  const clang::Preprocessor &preprocessor;
  std::string firstRefusal;
  int diagnosticDepth = 0;
  llvm::StringMap<int> pushedMacros;
};

/// Whether a pragma would act on the next declaration.
bool hasOpenPragma(clang::Sema &);

/// Whether a precompiled header keeps the path as it is spelled.
bool survivesPrecompiling(llvm::StringRef path);

} // namespace dpcxx::frontend
