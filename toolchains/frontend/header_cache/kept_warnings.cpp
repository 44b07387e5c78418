#include "toolchains/frontend/header_cache/kept_warnings.hpp"

#include "toolchains/frontend/header_cache/precompile.hpp"
#include "toolchains/frontend/session/session.hpp"

#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>
#include <llvm/ADT/StringExtras.h>

namespace dpcxx::frontend {

using namespace clang;

/// The groups whose warnings depend on nothing but one directive, declaration or function's body.
constexpr llvm::StringLiteral StatelessWarnings =
    "#warnings c++98-compat-extra-semi cast-qual comment deprecated-declarations "
    "deprecated-literal-operator extra-semi extra-semi-stmt extra-tokens gnu-anonymous-struct "
    "gnu-zero-variadic-macro-arguments ignored-qualifiers inconsistent-missing-override "
    "macro-redefined missing-braces missing-field-initializers missing-prototypes "
    "nested-anon-types newline-eof old-style-cast overloaded-virtual parentheses reorder-ctor "
    "shadow shorten-64-to-32 sign-compare sign-conversion switch undef unknown-attributes "
    "unknown-pragmas unreachable-code-break unreachable-code-return unused-but-set-variable "
    "unused-parameter unused-value unused-variable variadic-macro-arguments-omitted "
    "vla-cxx-extension zero-length-array";

std::string styleOf(const DiagnosticOptions &options) {
  return (options.ShowColors ? "colours " : "plain ") + std::to_string(options.MessageLength);
}

std::vector<SourceLocation> spellingsOf(const SourceManager &sources, SourceLocation location) {
  std::vector<SourceLocation> places;
  llvm::SetVector<SourceLocation> queue;
  queue.insert(location);
  for (size_t next = 0; next < queue.size(); ++next) {
    const SourceLocation each = queue[next];
    if (each.isFileID()) {
      places.push_back(each);
      continue;
    }
    queue.insert(sources.getImmediateSpellingLoc(each));
    queue.insert(sources.getImmediateExpansionRange(each).getBegin());
  }
  return places;
}

static llvm::SmallVector<SourceLocation> includesOf(const SourceManager &sources,
                                                    SourceLocation place) {
  llvm::SmallVector<SourceLocation> includes;
  for (PresumedLoc presumed = sources.getPresumedLoc(sources.getFileLoc(place));
       presumed.isValid() && presumed.getIncludeLoc().isValid();
       presumed = sources.getPresumedLoc(includes.back()))
    includes.push_back(presumed.getIncludeLoc());
  return includes;
}

static SourceRange lineOf(const SourceManager &sources, SourceLocation include) {
  const PresumedLoc place = sources.getPresumedLoc(include);
  return {place.getFilename(), place.getLine()};
}

std::vector<SourceRange> includeChainOf(const SourceManager &sources, SourceLocation inFile) {
  const auto includes = includesOf(sources, inFile);
  std::vector<SourceRange> chain;
  for (const SourceLocation include : llvm::reverse(includes))
    chain.push_back(lineOf(sources, include));
  return chain;
}

static std::string includedFrom(const SourceRange &place) {
  return "In file included from " + place.file + ":" + std::to_string(place.line) + ":\n";
}

/// Deduction holds a warning back until the function is chosen, and remembers that it was given.
static bool wasHeldBack(const CompilerInstance &compiler, const clang::Diagnostic &diagnostic) {
  if (compiler.hasSema())
    for (const auto &[function, held] : compiler.getSema().SuppressedDiagnostics)
      for (const auto &[location, each] : held)
        if (location == diagnostic.getLocation() && each.getDiagID() == diagnostic.getID())
          return true;
  return false;
}

WarningKeeper::WarningKeeper(Session &session) : session(session) {
  session.diagnostics().observers.emplace_back(std::bind_front(&WarningKeeper::observe, this));
}

void WarningKeeper::observe(DiagnosticsEngine::Level level, const clang::Diagnostic &diagnostic) {
  const bool isNote = level == DiagnosticsEngine::Note;
  if (!isNote || sightings.empty())
    sightings.emplace_back();
  Sighting &sighting = sightings.back();
  const SourceLocation location = diagnostic.getLocation();
  if (location.isInvalid())
    return;
  const CompilerInstance &compiler = session.compiler();
  const SourceManager &sources = diagnostic.getSourceManager();
  if (llvm::any_of(spellingsOf(sources, location), [&](SourceLocation place) {
        return sources.isWrittenInCommandLineFile(place) || sources.isWrittenInBuiltinFile(place) ||
               sources.getFilename(place).contains(LayerFileName);
      })) {
    sighting.canBeKept = false;
    return;
  }
  if (level != DiagnosticsEngine::Warning)
    return;

  const llvm::StringRef group =
      diagnostic.getDiags()->getDiagnosticIDs()->getWarningOptionForDiag(diagnostic.getID());
  const auto includes = includesOf(sources, location);
  if (!llvm::is_contained(llvm::split(StatelessWarnings, ' '), group) || includes.empty() ||
      !sources.isWrittenInMainFile(includes.back()) ||
      !compiler.getPreprocessor().getCurrentFileLexer() || wasHeldBack(compiler, diagnostic))
    return;
  sighting = {true, sources.getFileOffset(includes.back()), lineOf(sources, includes.back())};
}

void WarningKeeper::finish(bool mayKeepAny, Manifest &manifest) {
  std::vector<Diagnostic> diagnostics = session.diagnostics().take();
  for (auto [diagnostic, sighting] : llvm::zip_equal(diagnostics, sightings)) {
    if (!mayKeepAny || !sighting.canBeKept) {
      manifest.refusal = withPlace("the headers give the diagnostic \"" + diagnostic.message + "\"",
                                   diagnostic.range);
      manifest.warnings.clear();
      return;
    }
    const std::string firstLine = includedFrom(sighting.directive);
    const bool showsChain = diagnostic.text.starts_with(firstLine);
    diagnostic.text.erase(0, showsChain ? firstLine.size() : 0);
    manifest.warnings.push_back({std::move(diagnostic), sighting.offset, showsChain});
  }
  manifest.warningStyle = styleOf(session.compiler().getDiagnosticOpts());
}

Diagnostic repeated(const KeptWarning &warning, llvm::ArrayRef<SourceRange> chain) {
  Diagnostic diagnostic = warning.diagnostic;
  if (warning.showsChain)
    diagnostic.text.insert(0, llvm::join(llvm::map_range(chain, includedFrom), ""));
  return diagnostic;
}

} // namespace dpcxx::frontend
