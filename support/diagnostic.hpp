#pragma once

#include <string>
#include <vector>

namespace dpcxx {

enum class Severity { Note, Remark, Warning, Error };

/// Lines and columns count from 1; `line` is 0 where there is no position.
struct SourceRange {
  std::string file;
  unsigned line = 0, column = 0, endLine = 0, endColumn = 0;
  bool operator==(const SourceRange &) const = default;
  void fields(auto &message) { message(file, line, column, endLine, endColumn); }
};

struct FixIt {
  SourceRange range;
  std::string replacement;
  void fields(auto &message) { message(range, replacement); }
};

struct Diagnostic {
  Severity severity = Severity::Error;
  std::string message;
  SourceRange range;
  /// The warning's group, such as "unused-variable".
  std::string flag;
  std::vector<FixIt> fixIts;
  std::vector<Diagnostic> notes;
  /// The producer's own text, with source lines and all notes. If empty, `render` makes it.
  std::string text;
  /// The passes that gave it: "host" and target names. A step names the other passes that it stands
  /// for, and the executor adds the step's own.
  std::vector<std::string> origins;

  void fields(auto &out) { out(severity, message, range, flag, fixIts, notes, text, origins); }
};

/// The text to print, ending in a newline.
std::string render(const Diagnostic &);

} // namespace dpcxx
