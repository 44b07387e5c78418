#include "toolchains/frontend/header_cache/header_cache.hpp"

#include "toolchains/frontend/header_cache/precompile.hpp"
#include "toolchains/frontend/header_cache/store.hpp"
#include "toolchains/frontend/session/session.hpp"

#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/HeaderSearchOptions.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/TimeProfiler.h>

namespace dpcxx::frontend {
namespace {

using namespace clang;
using Macros = std::vector<std::string>;

/// Where the compiler finds the entry's precompiled header, in memory.
constexpr llvm::StringLiteral MountPoint = "/<header cache>/sycl.pch";

/// Null if no option rules the cache out.
const char *conflictingOption(const CompilerInvocation &flags, const HeaderToolchain &toolchain) {
  const PreprocessorOptions &preprocessor = flags.getPreprocessorOpts();
  const DependencyOutputOptions &listing = flags.getDependencyOutputOpts();
  const InputKind input = flags.getFrontendOpts().Inputs[0].getKind();
  if (input.isPreprocessed() || input.getLanguage() != Language::CXX)
    return "the input is not C++ source";
  if (!preprocessor.ImplicitPCHInclude.empty())
    return "the build has a precompiled header of its own";
  if (flags.getLangOpts().Modules && !flags.getLangOpts().CPlusPlusModules)
    return "the build uses -fmodules";
  if (!flags.getFrontendOpts().Plugins.empty())
    return "a plug-in might look at the headers";
  if (listing.ShowHeaderIncludes || !listing.OutputFile.empty() ||
      !listing.HeaderIncludeOutputFile.empty() || flags.getCodeGenOpts().MacroDebugInfo)
    return "an option lists what the headers include or define";
  if (llvm::any_of(flags.getDiagnosticOpts().Warnings, [](llvm::StringRef warning) {
        return warning == "system-headers" || warning == "error=system-headers";
      }))
    return "-Wsystem-headers asks for the headers' own warnings";
  if (!flags.getHeaderSearchOpts().VFSOverlayFiles.empty() ||
      !flags.getFileSystemOpts().WorkingDir.empty() ||
      llvm::any_of(preprocessor.RemappedFiles,
                   [&](auto &map) { return toolchain.owns(map.first); }))
    return "an option redirects files";
  if (llvm::any_of(toolchain.folders,
                   [](auto &path) { return llvm::sys::path::is_relative(path); }))
    return "a folder of the toolchain has a relative path";
  return nullptr;
}

/// Guesses quickly whether a file includes <sycl/sycl.hpp>, by preprocessing its own headers only.
class IncludeScan : public PreprocessorFrontendAction {
public:
  explicit IncludeScan(const HeaderToolchain &toolchain) : toolchain(toolchain) {}
  bool isFound = false;

private:
  struct Skipper : PPCallbacks {
    explicit Skipper(IncludeScan &scan) : scan(scan) {}
    void LexedFileChanged(FileID file, LexedFileChangeReason reason, SrcMgr::CharacteristicKind,
                          FileID, SourceLocation) override {
      if (reason == LexedFileChangeReason::EnterFile)
        scan.enter(file);
    }
    IncludeScan &scan;
  };

  void enter(FileID file) {
    Preprocessor &preprocessor = getCompilerInstance().getPreprocessor();
    const OptionalFileEntryRef entry = preprocessor.getSourceManager().getFileEntryRefForID(file);
    if (!entry)
      return;
    const llvm::StringRef path = entry->getName();
    isFound = isFound || toolchain.isSyclHeader(path);
    if (isFound || (toolchain.owns(path) && !path.contains("sycl"))) {
      auto *lexer = static_cast<Lexer *>(preprocessor.getCurrentLexer());
      lexer->seek(lexer->getBuffer().size(), /*IsAtStartOfLine=*/true);
    }
  }

  void ExecuteAction() override {
    Preprocessor &preprocessor = getCompilerInstance().getPreprocessor();
    preprocessor.getDiagnostics().setSuppressAllDiagnostics(true);
    preprocessor.SetSuppressIncludeNotFoundError(true);
    preprocessor.SetMacroExpansionOnlyInDirectives();
    preprocessor.addPPCallbacks(std::make_unique<Skipper>(*this));
    preprocessor.IgnorePragmas();
    preprocessor.EnterMainSourceFile();
    Token token;
    do
      preprocessor.Lex(token);
    while (!isFound && token.isNot(tok::eof));
  }

  const HeaderToolchain &toolchain;
};

bool includesSyclHeader(const CompilerInvocation &flags, const HeaderToolchain &toolchain) {
  // A pipe can be read only once.
  if (bool isPipe = false;
      !llvm::sys::fs::is_other(flags.getFrontendOpts().Inputs[0].getFile(), isPipe) && isPipe)
    return false;
  Session session(flags);
  session.compiler().getHeaderSearchOpts().Verbose = false;
  IncludeScan scan(toolchain);
  session.run(scan);
  return scan.isFound;
}

llvm::StringRef nameOf(llvm::StringRef definition) {
  return definition.take_front(definition.find_first_of("=("));
}

/// The -D and -U options whose macro is `wanted`, in their order.
Macros selectMacros(const CompilerInvocation &flags,
                    llvm::function_ref<bool(llvm::StringRef)> wanted) {
  Macros macros;
  for (const auto &[definition, isUndefined] : flags.getPreprocessorOpts().Macros)
    if (wanted(nameOf(definition)))
      macros.push_back((isUndefined ? "U" : "D") + definition);
  return macros;
}

Macros macrosThatReach(const Manifest &manifest, const CompilerInvocation &flags) {
  return selectMacros(flags, [&](llvm::StringRef name) { return manifest.mentions(name); });
}

/// A first guess, which spares most builds a second round.
bool usuallyReachesHeaders(llvm::StringRef name) {
  return isLibrarySetting(name) || name.starts_with("__SYCL_") || name == "NDEBUG" ||
         name == "SYCL_LANGUAGE_VERSION" || name == "SYCL_EXTERNAL";
}

/// Builds again as long as the headers turn out to mention more of the project's macros.
llvm::Expected<std::string> buildEntry(const CompilerInvocation &flags,
                                       CompilerInvocation &headerFlags, Macros &macros) {
  while (true) {
    auto &definitions = headerFlags.getPreprocessorOpts().Macros;
    definitions.clear();
    for (const std::string &macro : macros)
      definitions.emplace_back(macro.substr(1), macro.front() == 'U');
    Manifest manifest{.macros = macros};
    llvm::Expected<std::string> precompiled = precompileSyclHeader(headerFlags, manifest);
    if (!precompiled)
      return precompiled;
    Macros reaching = macrosThatReach(manifest, flags);
    if (reaching == macros)
      return HeaderEntry::encode(*precompiled, manifest);
    if (reaching.size() <= macros.size())
      return llvm::createStringError("the macros that reach the headers do not settle");
    macros = std::move(reaching);
  }
}

llvm::Error findOrBuild(CachedHeaders &headers, llvm::StringRef cacheFolder,
                        const CompilerInvocation &flags, const PassOptions &options,
                        llvm::function_ref<void()> onFill) {
  HeaderStore store(cacheFolder, headers.toolchain.key());
  const auto find = [&] {
    return store.find([&](const Manifest &manifest) {
      return manifest.macros == macrosThatReach(manifest, flags);
    });
  };
  Macros macros = selectMacros(flags, usuallyReachesHeaders);
  std::optional<HeaderEntry> entry = find();
  if (!entry) {
    if (llvm::Error error = store.lock(llvm::join(macros, "\n")))
      return error;
    entry = find();
  }
  if (!entry) {
    onFill();
    std::vector<Diagnostic> ignored;
    Step silent(ignored);
    const auto headerFlags = parseArguments(silent, headers.toolchain.arguments);
    if (!headerFlags)
      return llvm::createStringError("the options are not valid without the project's own");
    configureLanguage(*headerFlags, options);
    llvm::Expected<std::string> bytes = buildEntry(flags, *headerFlags, macros);
    if (!bytes)
      return bytes.takeError();
    store.save(llvm::join(macros, "\n"), *bytes);
    entry = HeaderEntry::decode(llvm::MemoryBuffer::getMemBufferCopy(*bytes));
    if (!entry || !entry->validate())
      return llvm::createStringError("a header changed during the build");
    headers.isNew = true;
  }
  headers.entry = std::move(*entry);
  return llvm::Error::success();
}

/// Fails if a folder of the project has a header that the cached ones would find there instead.
llvm::Error checkShadowing(const CachedHeaders &headers, const CompilerInvocation &flags) {
  for (const HeaderSearchOptions::Entry &folder : flags.getHeaderSearchOpts().UserEntries) {
    if (llvm::is_contained(headers.toolchain.folders, folder.Path))
      continue;
    // The names are sorted, so one look rules out a whole subfolder such as bits/.
    llvm::StringRef missingSubfolder;
    for (const llvm::StringRef name : headers.entry.manifest.includedNames) {
      const llvm::StringRef first = name.split('/').first;
      if (first == missingSubfolder)
        continue;
      if (!llvm::sys::fs::exists(folder.Path + "/" + first)) {
        missingSubfolder = first;
        continue;
      }
      llvm::sys::fs::UniqueID identity;
      const Probe found = Probe::of((folder.Path + "/" + name).str(), &identity);
      if (found.size >= 0 && !headers.entry.probeOf(identity))
        return llvm::createStringError("'" + found.path + "' hides <" + name + ">");
    }
  }
  return llvm::Error::success();
}

} // namespace

void CachedHeaders::applyTo(Session &session) const {
  PreprocessorOptions &options = session.compiler().getPreprocessorOpts();
  // The entry has these macros already, as the headers left them.
  llvm::erase_if(options.Macros,
                 [&](const auto &macro) { return entry.manifest.mentions(nameOf(macro.first)); });
  options.ImplicitPCHInclude = MountPoint;
  // The key and the manifest cover what Clang would check, and let more projects share.
  options.DisablePCHOrModuleValidation = DisableValidationForModuleKind::PCH;
  session.overlayFile(MountPoint, entry.precompiled);
}

llvm::Expected<CachedHeaders> acquireHeaders(llvm::StringRef cacheFolder,
                                             llvm::ArrayRef<std::string> arguments,
                                             const CompilerInvocation &flags,
                                             const PassOptions &options,
                                             llvm::function_ref<void()> onFill) {
  const llvm::TimeTraceScope scope("AcquireHeaders");
  CachedHeaders headers{.toolchain = HeaderToolchain(arguments)};
  if (const char *conflict = conflictingOption(flags, headers.toolchain))
    return llvm::createStringError(conflict);
  if (!includesSyclHeader(flags, headers.toolchain))
    return llvm::createStringError("the file does not include dpcxx's <sycl/sycl.hpp>");
  if (llvm::Error error = findOrBuild(headers, cacheFolder, flags, options, onFill))
    return error;
  if (llvm::Error error = checkShadowing(headers, flags))
    return error;
  return headers;
}

} // namespace dpcxx::frontend
