#include "support/diagnostic.hpp"

#include <llvm/Support/FormatVariadic.h>

namespace dpcxx {

static const char *severityName(Severity severity) {
  constexpr const char *Names[] = {"note", "remark", "warning", "error"};
  return Names[static_cast<int>(severity)];
}

std::string render(const Diagnostic &diagnostic) {
  if (!diagnostic.text.empty())
    return diagnostic.text;
  const SourceRange &range = diagnostic.range;
  std::string text = range.file.empty() ? "dpcxx" : range.file;
  if (range.line != 0)
    text += llvm::formatv(":{0}:{1}", range.line, range.column);
  text += llvm::formatv(": {0}: {1}", severityName(diagnostic.severity), diagnostic.message);
  if (!diagnostic.flag.empty())
    text += (diagnostic.severity == Severity::Remark ? " [-R" : " [-W") + diagnostic.flag + "]";
  text += '\n';
  for (const Diagnostic &note : diagnostic.notes)
    text += render(note);
  return text;
}

} // namespace dpcxx
