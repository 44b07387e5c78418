// Nested packs, not JSON: a diagnostic quotes source text, which need not be UTF-8.
#include "phases/execute/worker_report.hpp"

#include "support/pack.hpp"

#include <llvm/ADT/STLExtras.h>

namespace dpcxx {

using Fields = std::vector<llvm::StringRef>;

static Fields fieldsOf(llvm::StringRef bytes, size_t count = 0) {
  Fields fields = llvm::expectedToOptional(readPack(bytes)).value_or(Fields());
  fields.resize(std::max(fields.size(), count));
  return fields;
}

static unsigned toNumber(llvm::StringRef text) {
  unsigned number = 0;
  return text.getAsInteger(10, number) ? 0 : number;
}

static std::string encodeRange(const SourceRange &range) {
  using std::to_string;
  return writePack({range.file, to_string(range.line), to_string(range.column),
                    to_string(range.endLine), to_string(range.endColumn)});
}

static SourceRange decodeRange(llvm::StringRef bytes) {
  const Fields fields = fieldsOf(bytes, 5);
  return {fields[0].str(), toNumber(fields[1]), toNumber(fields[2]), toNumber(fields[3]),
          toNumber(fields[4])};
}

std::string encodeDiagnostics(const std::vector<Diagnostic> &diagnostics) {
  std::vector<std::string> encoded;
  for (const Diagnostic &diagnostic : diagnostics) {
    std::vector<std::string> fields = {std::to_string(static_cast<int>(diagnostic.severity)),
                                       diagnostic.message,
                                       encodeRange(diagnostic.range),
                                       diagnostic.flag,
                                       diagnostic.text,
                                       encodeDiagnostics(diagnostic.notes)};
    for (const FixIt &fixIt : diagnostic.fixIts)
      llvm::append_values(fields, encodeRange(fixIt.range), fixIt.replacement);
    encoded.push_back(writePack(fields));
  }
  return writePack(encoded);
}

std::vector<Diagnostic> decodeDiagnostics(llvm::StringRef bytes) {
  constexpr size_t FixedFields = 6;
  std::vector<Diagnostic> diagnostics;
  for (const llvm::StringRef encoded : fieldsOf(bytes)) {
    const Fields fields = fieldsOf(encoded, FixedFields);
    Diagnostic &diagnostic =
        diagnostics.emplace_back(Diagnostic{.severity = static_cast<Severity>(toNumber(fields[0])),
                                            .message = fields[1].str(),
                                            .range = decodeRange(fields[2]),
                                            .flag = fields[3].str(),
                                            .notes = decodeDiagnostics(fields[5]),
                                            .text = fields[4].str()});
    for (size_t index = FixedFields; index + 1 < fields.size(); index += 2)
      diagnostic.fixIts.push_back({decodeRange(fields[index]), fields[index + 1].str()});
  }
  return diagnostics;
}

} // namespace dpcxx
