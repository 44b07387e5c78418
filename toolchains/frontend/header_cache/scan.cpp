#include "toolchains/frontend/header_cache/scan.hpp"

#include "toolchains/frontend/header_cache/directives.hpp"

#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/Support/TimeProfiler.h>

namespace dpcxx::frontend {

using namespace clang;

class Scan::Action : public PreprocessorFrontendAction {
public:
  Action(Scan &scan, const CacheFlags &flags) : scan(scan), flags(flags) {}

private:
  struct Callbacks : PPCallbacks {
    explicit Callbacks(Action &action) : action(action) {}

    void InclusionDirective(SourceLocation, const Token &, llvm::StringRef name, bool,
                            CharSourceRange, OptionalFileEntryRef file, llvm::StringRef folder,
                            llvm::StringRef, const Module *, bool,
                            SrcMgr::CharacteristicKind) override {
      action.include(name, file, folder);
    }
    void LexedFileChanged(FileID, LexedFileChangeReason reason, SrcMgr::CharacteristicKind, FileID,
                          SourceLocation) override {
      if (action.hasEnded || (reason == LexedFileChangeReason::EnterFile && action.skipsNextFile))
        action.skipRestOfFile();
    }
    void PragmaDirective(SourceLocation location, PragmaIntroducerKind) override {
      if (!isPredefined(action.preprocessor(), location) &&
          wordsOfPragma(action.preprocessor())[0] != "once")
        action.end("a pragma", location);
    }

    Action &action;
  };

  Preprocessor &preprocessor() const { return getCompilerInstance().getPreprocessor(); }

  void ExecuteAction() override {
    sortFolders();
    const SourceManager &sources = preprocessor().getSourceManager();
    scan.source = sources.getBufferData(sources.getMainFileID());
    scan.hasSilentGaps = isSilent(gapsOfPreamble(scan.source, preprocessor().getLangOpts()));
    scan.session->diagnostics().observers.emplace_back(
        [this](auto, const clang::Diagnostic &found) { end("a diagnostic", found.getLocation()); });
    preprocessor().addPPCallbacks(std::make_unique<Callbacks>(*this));
    macros = &MacroUseRecorder::attachTo(preprocessor());
    preprocessor().EnterMainSourceFile();
    Token token;
    preprocessor().Lex(token);
    end("code", token.getLocation());
    scan.session->diagnostics().observers.clear();
  }

  bool isSilent(const std::string &comments) const {
    SourceManager &sources = preprocessor().getSourceManager();
    const FileID file = sources.createFileID(llvm::MemoryBuffer::getMemBufferCopy(comments + ";"));
    const unsigned before = diagnosticCount();
    Token token;
    Lexer(file, sources.getBufferOrFake(file), preprocessor()).Lex(token);
    return diagnosticCount() == before;
  }

  unsigned diagnosticCount() const {
    return scan.session->diagnostics().getNumWarnings() +
           scan.session->diagnostics().getNumErrors();
  }

  /// Clang has dropped the folders that are missing or repeated.
  void sortFolders() {
    const HeaderSearch &search = preprocessor().getHeaderSearchInfo();
    bool isAngled = false;
    for (auto folder = search.search_dir_begin(); folder != search.search_dir_end(); ++folder) {
      isAngled |= folder == search.angled_dir_begin();
      const SrcMgr::CharacteristicKind kind = folder->getDirCharacteristic();
      if (!folder->isNormalDir())
        end("a header map or framework", {});
      else if (isAngled && kind != SrcMgr::C_User &&
               llvm::is_contained(flags.toolchainFolders, folder->getName()))
        scan.libraryFolders.emplace_back(folder->getName(),
                                         kind == SrcMgr::C_System ? clang::frontend::System
                                                                  : clang::frontend::ExternCSystem,
                                         /*isFramework=*/false, /*ignoreSysRoot=*/true);
      else
        scan.projectFolders.emplace_back(folder->getName());
    }
  }

  void include(llvm::StringRef name, OptionalFileEntryRef file, llvm::StringRef folder) {
    const bool isInLibrary = file && llvm::any_of(scan.libraryFolders, [&](const auto &entry) {
                               return entry.Path == folder;
                             });
    // SYCL's other headers lead to the main one.
    skipsNextFile = isInLibrary && !name.contains("sycl");
    if (hasEnded || !isInLibrary)
      return;
    if (skipsNextFile)
      scan.systemHeaders.push_back({name.str(), file->getName().str()});
    if (name != SyclHeader)
      return;
    hasEnded = true;
    scan.obstacle.clear();
    scan.macroUses = macros->uses();
    const auto text = preprocessor().getSourceManager().getMemoryBufferForFileOrNone(*file);
    for (const Directive &directive :
         leadingDirectives(text ? text->getBuffer() : "", preprocessor().getLangOpts())) {
      if (directive.isAngled() && isStandardHeader(directive.name()))
        scan.syclStandardHeaders.emplace_back(directive.name());
      else if (directive.text.trim() != "#pragma once")
        break;
    }
  }

  void end(llvm::StringRef what, SourceLocation location) {
    if (!std::exchange(hasEnded, true))
      scan.obstacle = withPlace(what + " comes before any <" + SyclHeader + ">",
                                positionOf(preprocessor().getSourceManager(), location));
  }

  void skipRestOfFile() const {
    auto *lexer = static_cast<Lexer *>(preprocessor().getCurrentLexer());
    lexer->seek(lexer->getBuffer().size(), /*IsAtStartOfLine=*/true);
  }

  Scan &scan;
  const CacheFlags &flags;
  const MacroUseRecorder *macros = nullptr;
  bool hasEnded = false, skipsNextFile = false;
};

Scan::Scan(const CacheFlags &flags)
    : obstacle("the file cannot be read"), files(llvm::makeIntrusiveRefCnt<ProbingFileSystem>()) {
  const llvm::TimeTraceScope scope("ScanDirectives");
  session = std::make_unique<Session>(flags.forScan());
  session->compiler().setVirtualFileSystem(files);
  Action action(*this, flags);
  session->run(action);
}

std::string Scan::findShadow(llvm::ArrayRef<std::string> names) const {
  for (const std::string &folder : projectFolders)
    for (const std::string &name : names)
      if (session->compiler().getFileManager().getOptionalFileRef(folder + "/" + name))
        return "'" + folder + "/" + name + "' hides <" + name + ">";
  return "";
}

} // namespace dpcxx::frontend
