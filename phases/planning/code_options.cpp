#include "phases/planning/planning.hpp"
#include "phases/steps/options_parser.hpp"

namespace dpcxx::planning {

namespace {
/// `CodeOptions` as a fat object stores them.
struct StoredOptions {
  Arguments backend, tool, relaxations;

  void fields(auto &field) {
    field("backend", backend);
    field("tool", tool);
    field("relaxation", relaxations);
  }
};
} // namespace

Arguments encodeCodeOptions(const CodeOptions &options) {
  return argumentsOf(
      StoredOptions{options.backend, options.tool, argumentsOf(options.relaxations)});
}

/// Builds often repeat their flags for every file and the link, and tools refuse a repeated option.
static void appendUnlessPresent(Arguments &all, const Arguments &more) {
  if (std::search(all.begin(), all.end(), more.begin(), more.end()) == all.end())
    llvm::append_range(all, more);
}

llvm::Expected<CodeOptions> linkCodeOptions(const Request &request,
                                            const Installation &installation,
                                            const BoundTarget &target) {
  CodeOptions merged = request.optionsFor(target.target).code;
  Arguments relaxations = argumentsOf(merged.relaxations);
  bool first = installation.sources.empty();
  for (const FatInput &input : installation.fatInputs) {
    for (const FatInput::Unit &unit : input.units) {
      if (unit.target != target)
        continue;
      llvm::Expected<StoredOptions> stored = parseOptions<StoredOptions>(unit.linkArguments);
      if (!stored)
        return llvm::createFileError(input.path, stored.takeError());
      appendUnlessPresent(merged.backend, stored->backend);
      appendUnlessPresent(merged.tool, stored->tool);
      if (std::exchange(first, false))
        relaxations = stored->relaxations;
      llvm::erase_if(relaxations, [&](const std::string &relaxation) {
        return !llvm::is_contained(stored->relaxations, relaxation);
      });
    }
  }
  if (llvm::Error error = parseOptions<step::Relaxations>(relaxations).moveInto(merged.relaxations))
    return error;
  if (llvm::Error error = target.target->checkCodeOptions(target.architecture, merged))
    return error;
  return merged;
}

} // namespace dpcxx::planning
