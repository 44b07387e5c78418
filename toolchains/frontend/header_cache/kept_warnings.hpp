// A layer keeps the warnings that its headers give, and a pass that starts from it repeats them
// first. They are the ones that the pass would give, in that order and with that text:
//  - Warning flags are part of a project layer's key. Colours and the width of lines are not, so a
//    layer with warnings is built again when they change.
//  - None is kept if Clang also writes them to a file, or prints chains of includes in another way.
//  - Only warnings of a known list are kept: those of which Clang remembers nothing. Any other
//    might be one that it gives once in a file, and would then come again after the layer.
//  - The parser reads a token ahead. Once that is the layer's end, the pass would have read on and
//    might have warned about what follows, so no warning is kept from then on.
//  - The text may name neither the layer's own file nor the command line, whose lines differ in
//    the pass. The one exception is the first line of the chain of includes, which is made anew.
//  - Clang leaves a chain out if the diagnostic before had the same. Each layer's warnings lie in
//    includes of its own, and the pass's in none of them, so that never reaches across a layer.
#pragma once

#include "toolchains/frontend/header_cache/layer.hpp"

#include <clang/Basic/Diagnostic.h>

namespace dpcxx::frontend {

class Session;

/// What changes the text of a diagnostic, and is in no key.
std::string styleOf(const clang::DiagnosticOptions &);

/// The place of each macro and argument that a diagnostic's backtrace may show.
std::vector<clang::SourceLocation> spellingsOf(const clang::SourceManager &, clang::SourceLocation);

/// Watches the session that builds a layer.
class WarningKeeper {
public:
  explicit WarningKeeper(Session &);
  WarningKeeper(const WarningKeeper &) = delete;

  /// After the session has run: moves its diagnostics into the manifest, or sets the refusal.
  void finish(bool mayKeepAny, Manifest &);

private:
  void observe(clang::DiagnosticsEngine::Level, const clang::Diagnostic &);

  struct Sighting {
    bool canBeKept = false;
    /// Of the layer's own directive that leads to it.
    unsigned offset = 0;
    SourceRange directive;
  };

  Session &session;
  /// One for each diagnostic that is no note.
  std::vector<Sighting> sightings;
};

/// The warning as a pass gives it that reaches the layer's directive through `chain`, the places of
/// includes from the main file's on.
Diagnostic repeated(const KeptWarning &, llvm::ArrayRef<SourceRange> chain);

/// The includes that lead to a file, the main file's first.
std::vector<SourceRange> includeChainOf(const clang::SourceManager &, clang::SourceLocation inFile);

} // namespace dpcxx::frontend
