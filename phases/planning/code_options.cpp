#include "phases/planning/planning.hpp"

namespace dpcxx::planning {

// These prefixes are stored in fat objects.
constexpr std::pair<llvm::StringLiteral, Arguments CodeOptions::*> Fields[] = {
    {"backend=", &CodeOptions::backend},
    {"translator=", &CodeOptions::translator},
    {"relaxation=", &CodeOptions::relaxations},
};

Arguments encodeCodeOptions(const CodeOptions &options) {
  Arguments encoded;
  for (const auto &[prefix, field] : Fields)
    for (const std::string &value : options.*field)
      encoded.push_back(prefix.str() + value);
  return encoded;
}

static CodeOptions decodeCodeOptions(const Arguments &encoded) {
  CodeOptions options;
  for (llvm::StringRef value : encoded)
    for (const auto &[prefix, field] : Fields)
      if (value.starts_with(prefix))
        (options.*field).push_back(value.drop_front(prefix.size()).str());
  return options;
}

/// Builds often repeat their flags for every file and the link, and tools refuse a repeated option.
static void appendUnlessPresent(Arguments &all, const Arguments &more) {
  if (std::search(all.begin(), all.end(), more.begin(), more.end()) == all.end())
    llvm::append_range(all, more);
}

CodeOptions linkCodeOptions(const Request &request, const Installation &installation,
                            const Target &target) {
  const CodeOptions &own = request.optionsFor(target.kind).code;
  CodeOptions merged = own;
  bool first = installation.sources.empty();
  for (const FatInput &input : installation.fatInputs) {
    for (const FatInput::Unit &unit : input.units) {
      if (unit.target != target)
        continue;
      const CodeOptions stored = decodeCodeOptions(unit.linkArguments);
      appendUnlessPresent(merged.backend, stored.backend);
      appendUnlessPresent(merged.translator, stored.translator);
      if (std::exchange(first, false))
        merged.relaxations = stored.relaxations;
      llvm::erase_if(merged.relaxations, [&](const std::string &relaxation) {
        return !llvm::is_contained(stored.relaxations, relaxation);
      });
    }
  }
  return merged;
}

} // namespace dpcxx::planning
