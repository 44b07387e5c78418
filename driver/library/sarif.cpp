#include "support/files.hpp"
#include "support/json_text.hpp"

#include <dpcxx/tools.hpp>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/JSON.h>

namespace dpcxx::driver {

using llvm::json::Array;
using llvm::json::Object;

static Object artifactOf(const Range &range) {
  std::string uri = range.file.starts_with('/') ? "file://" : "";
  for (const char character : range.file) {
    if (llvm::isAlnum(character) || llvm::StringRef("/-._~").contains(character))
      uri += character;
    else
      uri += "%" + llvm::toHex(llvm::StringRef(&character, 1));
  }
  return Object{{"uri", uri}};
}

/// Clang counts a column in bytes, and SARIF in characters.
static unsigned columnInCharacters(llvm::StringRef text, unsigned line, unsigned column) {
  for (; line > 1; --line)
    text = text.split('\n').second;
  text = text.take_front(column - 1);
  const auto continuesCharacter = [](char byte) { return (byte & 0xc0) == 0x80; };
  return column - llvm::count_if(text, continuesCharacter) - text.starts_with("\xef\xbb\xbf");
}

static Object regionOf(const Range &range) {
  std::unique_ptr<llvm::MemoryBuffer> source;
  if (llvm::sys::fs::is_regular_file(range.file))
    llvm::consumeError(readFile(range.file).moveInto(source));
  const llvm::StringRef text = source ? source->getBuffer() : "";
  Object region{{"startLine", range.line}};
  if (range.column != 0)
    region["startColumn"] = columnInCharacters(text, range.line, range.column);
  if (range.endLine != 0)
    region["endLine"] = range.endLine;
  if (range.endColumn != 0)
    region["endColumn"] = columnInCharacters(text, range.endLine, range.endColumn);
  return region;
}

static Object locationOf(const Range &range) {
  if (range.line == 0)
    return {};
  return Object{{"physicalLocation",
                 Object{{"artifactLocation", artifactOf(range)}, {"region", regionOf(range)}}}};
}

static Object textOf(const std::string &text) { return Object{{"text", jsonText(text)}}; }

static llvm::json::Value resultOf(const Diagnostic &diagnostic) {
  const char *level = diagnostic.severity == Diagnostic::Severity::Error     ? "error"
                      : diagnostic.severity == Diagnostic::Severity::Warning ? "warning"
                                                                             : "note";
  Object result{{"level", level},
                {"message", textOf(diagnostic.message)},
                {"properties", Object{{"passes", diagnostic.passes}}}};
  if (!diagnostic.flag.empty())
    result["ruleId"] = diagnostic.flag;
  if (diagnostic.range.line != 0)
    result["locations"] = Array{locationOf(diagnostic.range)};

  Array related, changes;
  for (const Diagnostic &note : diagnostic.notes) {
    Object location = locationOf(note.range);
    location["id"] = related.size();
    location["message"] = textOf(note.message);
    related.push_back(std::move(location));
  }
  for (const Diagnostic::FixIt &fixIt : diagnostic.fixIts)
    changes.push_back(
        Object{{"artifactLocation", artifactOf(fixIt.range)},
               {"replacements", Array{Object{{"deletedRegion", regionOf(fixIt.range)},
                                             {"insertedContent", textOf(fixIt.replacement)}}}}});
  if (!related.empty())
    result["relatedLocations"] = std::move(related);
  if (!changes.empty())
    result["fixes"] = Array{Object{{"artifactChanges", std::move(changes)}}};
  return result;
}

std::string toSarif(const std::vector<Diagnostic> &diagnostics) {
  Object run{{"tool", Object{{"driver", Object{{"name", "dpcxx"}}}}},
             {"columnKind", "unicodeCodePoints"},
             {"results", Array(llvm::map_range(diagnostics, resultOf))}};
  std::string text;
  llvm::raw_string_ostream stream(text);
  llvm::json::OStream(stream, 2).value(
      Object{{"version", "2.1.0"}, {"runs", Array{std::move(run)}}});
  return text + "\n";
}

} // namespace dpcxx::driver
