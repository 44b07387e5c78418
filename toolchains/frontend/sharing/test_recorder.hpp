#pragma once

#include "toolchains/frontend/sharing/target_tests.hpp"

#include <clang/Lex/PPCallbacks.h>
#include <llvm/ADT/DenseSet.h>

#include <set>

namespace clang {
class Preprocessor;
} // namespace clang

namespace dpcxx::frontend {

/// Collects the `TargetTests` of all that a preprocessor reads from now on.
class TestRecorder : public clang::PPCallbacks {
public:
  /// The preprocessor owns the result.
  static TestRecorder &attachTo(clang::Preprocessor &);

  /// To be called by the token watcher. Says whether the token is one that the parser gets; the
  /// watcher also sees the operands of queries.
  bool watch(const clang::Token &);

  TargetTests tests() const;

private:
  using Token = clang::Token;
  using Definition = clang::MacroDefinition;

  explicit TestRecorder(clang::Preprocessor &);

  void MacroExpands(const Token &, const Definition &, clang::SourceRange,
                    const clang::MacroArgs *) override;
  void MacroDefined(const Token &, const clang::MacroDirective *) override;
  void MacroUndefined(const Token &, const Definition &, const clang::MacroDirective *) override;
  void Defined(const Token &name, const Definition &, clang::SourceRange) override { use(name); }
  void Ifdef(clang::SourceLocation, const Token &name, const Definition &) override { use(name); }
  void Ifndef(clang::SourceLocation, const Token &name, const Definition &) override { use(name); }
  void Elifdef(clang::SourceLocation, const Token &name, const Definition &) override { use(name); }
  void Elifndef(clang::SourceLocation, const Token &name, const Definition &) override {
    use(name);
  }
  using PPCallbacks::Elifdef;
  using PPCallbacks::Elifndef;

  void use(const Token &name);
  void readOperand(const Token &);

  clang::Preprocessor &preprocessor;
  llvm::DenseSet<const clang::IdentifierInfo *> usedMacros;
  std::set<std::string> queries;
  bool hasAtomicTypes = false;
  unsigned parserTokens;

  /// The query whose operand is being read, and any that the operand holds.
  llvm::SmallVector<llvm::StringRef, 1> openQueries;
  int parentheses = 0;
  llvm::StringRef lastName, scope;
};

} // namespace dpcxx::frontend
