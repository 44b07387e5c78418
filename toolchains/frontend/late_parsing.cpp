#include "toolchains/frontend/late_parsing.hpp"

#include "toolchains/frontend/name_visitor.hpp"
#include "toolchains/frontend/session/diagnostic_recorder.hpp"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>

namespace dpcxx::frontend {
namespace {

using namespace clang;

/// libstdc++ and libc++ are both installed under include/c++.
bool isInLibrary(const SourceManager &sources, SourceLocation location) {
  return location.isValid() && sources.isInSystemHeader(location) &&
         sources.getFilename(sources.getExpansionLoc(location)).contains("/include/c++/");
}

class LibraryTracker : public PPCallbacks {
public:
  explicit LibraryTracker(CompilerInstance &compiler) : compiler(compiler) {}

  void LexedFileChanged(FileID file, LexedFileChangeReason, SrcMgr::CharacteristicKind, FileID,
                        SourceLocation) override {
    const SourceManager &sources = compiler.getSourceManager();
    compiler.getLangOpts().DelayedTemplateParsing =
        isInLibrary(sources, sources.getLocForStartOfFile(file));
  }

private:
  CompilerInstance &compiler;
};

/// Stops at a name that found a later declaration. The library's own headers are trusted to work
/// in any order.
struct LaterNameFinder : NameVisitor {
  explicit LaterNameFinder(const SourceManager &sources) : sources(sources) {}

  bool visitName(const NamedDecl &found, SourceLocation use) override {
    const SourceLocation origin = found.getCanonicalDecl()->getLocation();
    return origin.isInvalid() || found.getCanonicalDecl()->isImplicit() ||
           sources.isBeforeInTranslationUnit(sources.getExpansionLoc(origin),
                                             sources.getExpansionLoc(use)) ||
           isInLibrary(sources, origin);
  }

  const SourceManager &sources;
};

/// Bodies are parsed at the end of the file, under whatever pragmas are still in force there.
bool hasOpenPragma(const Sema &sema) {
  return sema.AlignPackStack.hasValue() || sema.VisContext || !sema.PragmaAttributeStack.empty() ||
         sema.getOptimizeOffPragmaLocation().isValid();
}

class LateParsingAction : public WrapperFrontendAction {
public:
  LateParsingAction(std::unique_ptr<FrontendAction> pass, DiagnosticRecorder &diagnostics,
                    bool &isInDoubt)
      : WrapperFrontendAction(std::move(pass)), diagnostics(diagnostics), isInDoubt(isInDoubt) {}

private:
  void ExecuteAction() override {
    CompilerInstance &compiler = getCompilerInstance();
    // Clang does not support it from C++20 on, and the user may have asked for it everywhere.
    if (compiler.getLangOpts().CPlusPlus20 || compiler.getLangOpts().DelayedTemplateParsing ||
        !compiler.getDiagnostics().getSuppressSystemWarnings())
      return WrapperFrontendAction::ExecuteAction();

    const SourceManager &sources = compiler.getSourceManager();
    diagnostics.observers.emplace_back([this, &sources](auto level, SourceLocation location) {
      isInDoubt |= level != DiagnosticsEngine::Note && isInLibrary(sources, location);
    });
    compiler.getPreprocessor().addPPCallbacks(std::make_unique<LibraryTracker>(compiler));
    WrapperFrontendAction::ExecuteAction();
    if (!compiler.hasSema())
      return;

    LaterNameFinder finder(sources);
    for (const auto &[function, tokens] : compiler.getSema().LateParsedTemplateMap)
      if (!isInDoubt && !function->isLateTemplateParsed())
        isInDoubt = hasOpenPragma(compiler.getSema()) || !finder.TraverseDecl(function);
  }

  DiagnosticRecorder &diagnostics;
  bool &isInDoubt;
};

} // namespace

std::unique_ptr<FrontendAction> parseLibraryLate(std::unique_ptr<FrontendAction> pass,
                                                 DiagnosticRecorder &diagnostics, bool &isInDoubt) {
  return std::make_unique<LateParsingAction>(std::move(pass), diagnostics, isInDoubt);
}

} // namespace dpcxx::frontend
