#pragma once

#include "support/diagnostic.hpp"

#include <map>
#include <set>
#include <tuple>

namespace dpcxx {

/// Joins the diagnostics of passes that saw the same code. What several report is kept once, and
/// what only some report says which.
class DiagnosticMerge {
public:
  /// Passes with the same `phase` are peers. `origin` names the pass.
  void add(const std::string &phase, const std::string &origin, std::vector<Diagnostic>);
  std::vector<Diagnostic> take();

private:
  /// The last number counts repeats within a pass, as from two instantiations of one template.
  using Key = std::tuple<Severity, std::string, std::string, unsigned, unsigned, size_t>;
  std::map<Key, size_t> indices;
  std::vector<std::pair<std::string, Diagnostic>> merged;
  std::map<std::string, std::set<std::string>> peers;
};

} // namespace dpcxx
