#pragma once

#include "support/diagnostic.hpp"

#include <clang/Basic/Diagnostic.h>
#include <clang/Basic/DiagnosticOptions.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <llvm/ADT/Twine.h>
#include <llvm/Support/raw_ostream.h>

#include <functional>
#include <utility>

namespace dpcxx::frontend {

/// Turns Clang's diagnostics into values that keep Clang's own rendering.
class DiagnosticRecorder : public clang::DiagnosticConsumer {
public:
  explicit DiagnosticRecorder(const clang::DiagnosticOptions &);

  std::vector<Diagnostic> take() { return std::exchange(recorded, {}); }
  /// Records what an earlier run of Clang gave. The observers do not see it.
  void repeat(llvm::ArrayRef<Diagnostic> earlier) { llvm::append_range(recorded, earlier); }

  /// Each sees every diagnostic and note.
  std::vector<std::function<void(clang::DiagnosticsEngine::Level, const clang::Diagnostic &)>>
      observers;

  void BeginSourceFile(const clang::LangOptions &, const clang::Preprocessor *) override;
  void EndSourceFile() override;
  void HandleDiagnostic(clang::DiagnosticsEngine::Level, const clang::Diagnostic &) override;

private:
  SourceRange rangeOf(const clang::SourceManager &, clang::CharSourceRange) const;
  std::string renderAt(const clang::Diagnostic &place, clang::DiagnosticsEngine::Level,
                       llvm::StringRef message);

  clang::DiagnosticOptions options;
  std::string text;
  llvm::raw_string_ostream stream{text};
  clang::TextDiagnosticPrinter printer{stream, options};
  const clang::LangOptions *language = nullptr;
  std::vector<Diagnostic> recorded;
  /// The last error, if it is an assertion of the SYCL headers. It moves to the first of its notes
  /// that is in the user's code, and loses those in system headers.
  struct {
    std::string text;
    bool isMoved = false;
  } assertion;
};

/// The place as the user wrote it: outside any macro, and after line markers.
SourceRange positionOf(const clang::SourceManager &, clang::SourceLocation);

/// The text, followed by the file and line in parentheses if there is one.
std::string withPlace(const llvm::Twine &text, const SourceRange &);

void reportError(clang::DiagnosticsEngine &, clang::SourceLocation, const llvm::Twine &message);
void reportNote(clang::DiagnosticsEngine &, clang::SourceLocation, const llvm::Twine &message);

} // namespace dpcxx::frontend
