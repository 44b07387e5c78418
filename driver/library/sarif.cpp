#include "phases/print.hpp"

#include <dpcxx/tools.hpp>
#include <llvm/ADT/StringExtras.h>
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

static Object regionOf(const Range &range) {
  Object region{{"startLine", range.line}};
  for (const auto &[key, value] : {std::pair{"startColumn", range.column},
                                   {"endLine", range.endLine},
                                   {"endColumn", range.endColumn}})
    if (value != 0)
      region[key] = value;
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
             {"results", Array(llvm::map_range(diagnostics, resultOf))}};
  std::string text;
  llvm::raw_string_ostream stream(text);
  llvm::json::OStream(stream, 2).value(
      Object{{"version", "2.1.0"}, {"runs", Array{std::move(run)}}});
  return text + "\n";
}

} // namespace dpcxx::driver
