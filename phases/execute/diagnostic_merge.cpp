#include "phases/execute/diagnostic_merge.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace dpcxx {

void DiagnosticMerge::add(const std::string &phase, const std::string &origin,
                          std::vector<Diagnostic> diagnostics) {
  peers[phase].insert(origin);
  std::map<Key, size_t> repeats;
  for (Diagnostic &diagnostic : diagnostics) {
    std::vector<std::string> givers = std::exchange(diagnostic.origins, {});
    givers.insert(givers.begin(), origin);
    peers[phase].insert(givers.begin(), givers.end());
    const SourceRange &range = diagnostic.range;
    Key key{diagnostic.severity, diagnostic.message, range.file, range.line, range.column, 0};
    const size_t repeat = repeats[key]++;
    std::get<5>(key) = repeat;
    const auto [entry, isNew] = indices.try_emplace(std::move(key), merged.size());
    if (isNew)
      merged.emplace_back(phase, std::move(diagnostic));
    std::vector<std::string> &origins = merged[entry->second].second.origins;
    for (const std::string &giver : givers)
      if (!llvm::is_contained(origins, giver))
        origins.push_back(giver);
  }
}

std::vector<Diagnostic> DiagnosticMerge::take() {
  std::vector<Diagnostic> diagnostics;
  for (auto &[phase, diagnostic] : merged) {
    if (diagnostic.severity >= Severity::Warning &&
        diagnostic.origins.size() < peers[phase].size()) {
      const Diagnostic note{.severity = Severity::Note,
                            .message = "only when compiling for " +
                                       llvm::join(diagnostic.origins, " and ")};
      if (!diagnostic.text.empty())
        diagnostic.text += render(note);
      diagnostic.notes.push_back(note);
    }
    diagnostics.push_back(std::move(diagnostic));
  }
  return diagnostics;
}

} // namespace dpcxx
