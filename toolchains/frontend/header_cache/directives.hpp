// The directives that a file begins with, as text.
#pragma once

#include <clang/Basic/LangOptions.h>
#include <clang/Basic/SourceLocation.h>
#include <llvm/ADT/StringRef.h>

#include <array>
#include <string>
#include <vector>

namespace clang {
class Preprocessor;
} // namespace clang

namespace dpcxx::frontend {

struct Directive {
  /// From the `#` to after the line break.
  llvm::StringRef text;
  /// The word after the `#`.
  llvm::StringRef keyword;
  /// What an `#include` names, with its quotes or brackets. Empty if a macro does.
  llvm::StringRef header;

  bool isAngled() const { return header.starts_with("<"); }
  llvm::StringRef name() const { return header.empty() ? "" : header.drop_front().drop_back(); }
};

/// Those before the first token of C++. A NUL must follow the source.
std::vector<Directive> leadingDirectives(llvm::StringRef source, const clang::LangOptions &);

/// Whether the C++ standard gives this name to a header.
bool isStandardHeader(llvm::StringRef name);

/// A run of a file's leading directives that can be a layer.
struct Segment {
  std::string text;
  /// Where the file goes on.
  unsigned end = 0;
  /// Whether it may find a header beside the file.
  bool searchesFolder = false;
};

/// The line of the source that holds the byte at `offset` in the text of one of its segments.
unsigned lineInSource(llvm::StringRef source, const clang::LangOptions &, const Segment &,
                      unsigned offset);

/// Cuts the leading includes, macros and whole conditionals after each include of a header that is
/// not the standard library's. Headers that `isKnown` are not worth a segment of their own.
std::vector<Segment> splitPreamble(llvm::StringRef source, const clang::LangOptions &,
                                   llvm::function_ref<bool(llvm::StringRef name)> isKnown);

/// The comments and white space between the leading directives, which segments may leave out.
std::string gapsOfPreamble(llvm::StringRef source, const clang::LangOptions &);

/// Whether Clang wrote it, from its built-in macros and the command line.
bool isPredefined(const clang::Preprocessor &, clang::SourceLocation);

/// The first tokens of the pragma that the preprocessor is about to handle; empty where there are
/// fewer, or they cannot be read.
std::array<std::string, 3> wordsOfPragma(const clang::Preprocessor &);

} // namespace dpcxx::frontend
