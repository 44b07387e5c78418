#include "toolchains/frontend/header_cache/boundary.hpp"

#include "toolchains/frontend/header_cache/directives.hpp"
#include "toolchains/frontend/session/diagnostic_recorder.hpp"

#include <clang/Basic/SourceManagerInternals.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>
#include <llvm/Support/Path.h>

namespace dpcxx::frontend {

using namespace clang;

/// Without their `GCC` or `clang`. A pragma that is in neither list refuses the layer.
constexpr llvm::StringLiteral PragmasThatEndOrAreKept[] = {
    // These apply to a file, a statement or a name, and the syntax tree holds the result.
    "once", "system_header", "poison", "unroll", "nounroll", "unroll_and_jam", "loop", "region",
    "endregion", "mark",
    // These are other compilers', and Clang ignores them.
    "ivdep", "vector", "novector", "nv_exec_check_disable", "hd_warning_disable", "nv_diagnostic",
    "nv_diag_suppress"};
/// `hasOpenPragma` sees whether these are still in force.
constexpr llvm::StringLiteral PragmasThatSemaTracks[] = {
    "pack", "visibility", "attribute", "optimize", "fp", "float_control", "STDC", "ms_struct"};

bool hasOpenPragma(Sema &sema) {
  return sema.AlignPackStack.hasValue() || !sema.AlignPackStack.Stack.empty() || sema.VisContext ||
         !sema.PragmaAttributeStack.empty() || sema.getOptimizeOffPragmaLocation().isValid() ||
         sema.FpPragmaStack.hasValue() || !sema.FpPragmaStack.Stack.empty() ||
         sema.MSStructPragmaOn;
}

/// Deduction holds back warnings until the function is chosen, which may be after the layer.
static bool hasDeferredWarning(const Sema &sema) {
  const DiagnosticsEngine &engine = sema.getDiagnostics();
  for (const auto &[function, diagnostics] : sema.SuppressedDiagnostics)
    for (const auto &[location, diagnostic] : diagnostics)
      if (!engine.getDiagnosticIDs()->isNote(diagnostic.getDiagID()) &&
          !engine.isIgnored(diagnostic.getDiagID(), location))
        return true;
  return false;
}

bool survivesPrecompiling(llvm::StringRef path) {
  llvm::SmallString<128> cleaned(path);
  return llvm::sys::path::is_absolute(path) && !llvm::sys::path::remove_dots(cleaned);
}

void BoundaryCheck::PragmaDirective(SourceLocation location, PragmaIntroducerKind) {
  // These are run again when a layer is loaded.
  if (isPredefined(preprocessor, location))
    return;
  const auto [first, second, third] = wordsOfPragma(preprocessor);
  const bool hasVendor = first == "GCC" || first == "clang";
  const llvm::StringRef name = hasVendor ? second : first, argument = hasVendor ? third : second;
  if (name == "diagnostic") {
    diagnosticDepth += (argument == "push") - (argument == "pop");
    if (diagnosticDepth < (argument == "pop" ? 0 : 1))
      refuse(location, "a diagnostic pragma outlasts its header");
  } else if (name == "push_macro" || name == "pop_macro") {
    int &depth = pushedMacros[third];
    depth = std::max(0, depth + (name == "push_macro" ? 1 : -1));
  } else if (name == "omp") {
    if (llvm::is_contained({"begin", "requires", "assumes"}, argument) ||
        (argument == "declare" && third == "target"))
      refuse(location, "an OpenMP directive applies to the code after it");
  } else if (!llvm::is_contained(PragmasThatEndOrAreKept, name) &&
             !llvm::is_contained(PragmasThatSemaTracks, name)) {
    refuse(location, "the pragma '" + name + "' might outlast its header");
  }
}

void BoundaryCheck::MacroExpands(const Token &token, const MacroDefinition &definition,
                                 clang::SourceRange, const MacroArgs *) {
  if (!definition.getMacroInfo()->isBuiltinMacro())
    return;
  const SourceManager &sources = preprocessor.getSourceManager();
  const llvm::StringRef name = token.getIdentifierInfo()->getName();
  if (llvm::is_contained(
          {"__DATE__", "__TIME__", "__TIMESTAMP__", "__BASE_FILE__", "__INCLUDE_LEVEL__"}, name) ||
      (llvm::is_contained({"__LINE__", "__FILE__", "__FILE_NAME__"}, name) &&
       sources.isWrittenInMainFile(sources.getExpansionLoc(token.getLocation()))))
    refuse(token.getLocation(), name + " differs between compiles");
}

void BoundaryCheck::MacroDefined(const Token &, const MacroDirective *definition) {
  if (definition->getMacroInfo()->isWarnIfUnused())
    refuse({}, "-Wunused-macros follows a macro that the file defines among them");
}

void BoundaryCheck::refuse(SourceLocation location, const llvm::Twine &reason) {
  if (firstRefusal.empty())
    firstRefusal = withPlace(reason, positionOf(preprocessor.getSourceManager(), location));
}

std::string BoundaryCheck::refusal(Sema &sema) const {
  if (!firstRefusal.empty())
    return firstRefusal;
  if (diagnosticDepth != 0 || hasOpenPragma(sema) ||
      llvm::any_of(pushedMacros, [](const auto &macro) { return macro.second != 0; }))
    return "a pragma is still in force after its header";
  if (hasDeferredWarning(sema))
    return "a warning in a header waits for a later use";
  const LineTableInfo &lines = sema.getSourceManager().getLineTable();
  for (const unsigned index : llvm::seq(lines.getNumFilenames()))
    if (const llvm::StringRef name = lines.getFilename(index);
        !name.starts_with("<") && !survivesPrecompiling(name))
      return "a line marker or pragma gives the relative path '" + name.str() + "'";
  return "";
}

} // namespace dpcxx::frontend
