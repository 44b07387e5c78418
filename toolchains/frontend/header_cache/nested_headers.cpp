#include "toolchains/frontend/header_cache/nested_headers.hpp"

#include "toolchains/frontend/header_cache/directives.hpp"
#include "toolchains/frontend/header_cache/kept_warnings.hpp"
#include "toolchains/frontend/header_cache/loading.hpp"
#include "toolchains/frontend/pass.hpp"
#include "toolchains/frontend/session/session.hpp"

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/TimeProfiler.h>

namespace dpcxx::frontend {
namespace {

using namespace clang;

/// The stack of open headers, until `stop`.
class IncludeStack : public PPCallbacks {
public:
  IncludeStack(Preprocessor &preprocessor, unsigned end)
      : preprocessor(preprocessor), sources(preprocessor.getSourceManager()),
        macros(MacroUseRecorder::attachTo(preprocessor)), end(end) {}

  void stop() { hasStopped = true; }

  /// Null stands for a file that cannot be included from elsewhere with the same effect.
  std::vector<std::optional<NestedHeader>> open;

private:
  void InclusionDirective(SourceLocation hash, const Token &keyword, llvm::StringRef name,
                          bool isAngled, CharSourceRange, OptionalFileEntryRef file,
                          llvm::StringRef, llvm::StringRef, const Module *, bool,
                          SrcMgr::CharacteristicKind) override {
    if (sources.isWrittenInMainFile(hash) && sources.getFileOffset(hash) >= end)
      stop();
    const OptionalFileEntryRef includer = sources.getFileEntryRefForID(sources.getFileID(hash));
    // What a system header includes is one too.
    if (hasStopped || !file || !includer || sources.isInSystemHeader(hash) ||
        preprocessor.getHeaderSearchInfo().getFileDirFlavor(*includer) != SrcMgr::C_User ||
        keyword.getIdentifierInfo()->getPPKeywordID() != tok::pp_include) {
      next.reset();
      return;
    }
    next = {.directive =
                (isAngled ? "#include <" + name + ">\n" : "#include \"" + name + "\"\n").str(),
            .folder = isAngled ? std::nullopt : std::optional(includer->getDir().getName().str()),
            .path = file->getName().str(),
            .isIncludedByMainFile = sources.isWrittenInMainFile(hash),
            .before = macros.uses(),
            .filesBefore = entered};
  }

  void LexedFileChanged(FileID id, LexedFileChangeReason reason, SrcMgr::CharacteristicKind, FileID,
                        SourceLocation) override {
    if (hasStopped)
      return;
    if (reason == LexedFileChangeReason::ExitFile) {
      open.pop_back();
      return;
    }
    if (next)
      next->chain = includeChainOf(sources, sources.getLocForStartOfFile(id));
    open.push_back(std::exchange(next, std::nullopt));
    if (const OptionalFileEntryRef file = sources.getFileEntryRefForID(id))
      entered.push_back(file->getUniqueID());
  }

  void PragmaDirective(SourceLocation location, PragmaIntroducerKind) override {
    if (!isPredefined(preprocessor, location) && wordsOfPragma(preprocessor)[0] != "once")
      stop();
  }

  Preprocessor &preprocessor;
  const SourceManager &sources;
  const MacroUseRecorder &macros;
  const unsigned end;
  std::optional<NestedHeader> next;
  std::vector<llvm::sys::fs::UniqueID> entered;
  bool hasStopped = false;
};

/// Only an action with a syntax tree can load layers, though this one parses nothing.
class FindAction : public ASTFrontendAction {
public:
  FindAction(Session &session, unsigned end, std::vector<NestedHeader> &found)
      : session(session), end(end), found(found) {}

private:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &, llvm::StringRef) override {
    return std::make_unique<ASTConsumer>();
  }

  void ExecuteAction() override {
    enableSycl(getCompilerInstance());
    Preprocessor &preprocessor = getCompilerInstance().getPreprocessor();
    auto callbacks = std::make_unique<IncludeStack>(preprocessor, end);
    IncludeStack &stack = *callbacks;
    preprocessor.addPPCallbacks(std::move(callbacks));
    session.diagnostics().observers.emplace_back([&stack](auto, const auto &) { stack.stop(); });
    preprocessor.EnterMainSourceFile();
    Token token;
    preprocessor.Lex(token);
    for (std::optional<NestedHeader> &header : stack.open)
      if (header)
        found.push_back(std::move(*header));
  }

  Session &session;
  const unsigned end;
  std::vector<NestedHeader> &found;
};

} // namespace

bool NestedHeader::canBeHoisted(const Manifest &layer) const {
  // `#pragma once` in a file on the way acts on a header that includes it, with no macro to show.
  const auto isOnTheWay = [&](const Dependency &file) {
    llvm::sys::fs::UniqueID id;
    return llvm::sys::fs::getUniqueID(file.path, id) || llvm::is_contained(filesBefore, id);
  };
  return layer.guardedPaths.contains(path) && !llvm::errorToBool(before.checkCommuteWith(layer)) &&
         llvm::none_of(layer.dependencies, isOnTheWay);
}

std::vector<NestedHeader> findNestedHeaders(const CacheFlags &flags, llvm::ArrayRef<Layer> layers,
                                            unsigned begin, unsigned end,
                                            std::vector<Probe> &probes) {
  const llvm::TimeTraceScope scope("FindNestedHeaders");
  std::vector<NestedHeader> found;
  // A quoted include would look beside every file that is open.
  if (flags.invocation.getLangOpts().MSVCCompat)
    return found;
  auto session = std::make_unique<Session>(flags.forScan());
  const auto files = llvm::makeIntrusiveRefCnt<ProbingFileSystem>();
  session->compiler().setVirtualFileSystem(files);
  session->run(*startFromLayers(*session, layers, begin,
                                std::make_unique<FindAction>(*session, end, found)));
  llvm::BuryPointer(std::move(session));
  probes = std::move(files->probes);
  return found;
}

} // namespace dpcxx::frontend
