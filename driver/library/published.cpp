#include "driver/library/published.hpp"

#include "phases/views/print.hpp"

#include <llvm/ADT/StringSwitch.h>

namespace dpcxx {

static driver::Range published(const SourceRange &range) {
  return {range.file, range.line, range.column, range.endLine, range.endColumn};
}

driver::Diagnostic published(const Diagnostic &diagnostic) {
  driver::Diagnostic result{.severity =
                                static_cast<driver::Diagnostic::Severity>(diagnostic.severity),
                            .message = diagnostic.message,
                            .range = published(diagnostic.range),
                            .flag = diagnostic.flag,
                            .passes = diagnostic.origins,
                            .text = render(diagnostic)};
  for (const FixIt &fixIt : diagnostic.fixIts)
    result.fixIts.push_back({published(fixIt.range), fixIt.replacement});
  for (const Diagnostic &note : diagnostic.notes)
    result.notes.push_back(published(note));
  return result;
}

std::vector<driver::Diagnostic> published(llvm::Error errors) {
  std::vector<driver::Diagnostic> diagnostics;
  llvm::handleAllErrors(std::move(errors), [&](const llvm::ErrorInfoBase &error) {
    diagnostics.push_back(published(Diagnostic{.message = error.message()}));
  });
  return diagnostics;
}

static driver::Node::Kind kindOf(const Node &node) {
  using enum driver::Node::Kind;
  // The two linkers have one name.
  if (node.is(phase::DeviceLinker))
    return DeviceLink;
  return llvm::StringSwitch<driver::Node::Kind>(node.phase->name)
      .Case(phase::Input.name, Input)
      .Case(phase::Preprocessor.name, Preprocess)
      .Case(phase::Compiler.name, Compile)
      .Case(phase::Offload.name, Offload)
      .Case(phase::Assembler.name, Assemble)
      .Case(phase::Bundler.name, Bundle)
      .Case(phase::Dependencies.name, Dependencies)
      .Case(phase::Unbundler.name, Unbundle)
      .Case(phase::PostLink.name, PostLink)
      .Case(phase::Archive.name, Archive)
      .Case(phase::OffloadWrapper.name, OffloadWrapper)
      .Case(phase::Llc.name, Llc)
      .Case(phase::HostLinker.name, HostLink)
      // The tools that the public interface names. Any other phase of a target is a back end.
      .Case("llvm-spirv", LlvmSpirv)
      .Case("ptxas", Ptxas)
      .Case("fatbinary", Fatbinary)
      .Default(Backend);
}

driver::Node published(const Plan &graph, NodeId id) {
  const Node &node = graph.nodes[id];
  const std::vector<NodeId> inputs = graph.dependenciesOf(node);
  const std::optional<TargetName> &target = node.owner.target;
  return {id,
          kindOf(node),
          static_cast<driver::Node::Side>(node.owner.side),
          target ? target->name : "",
          target ? target->architecture : "",
          graph.files[node.command.outputs.front()].type->extension.str(),
          {inputs.begin(), inputs.end()},
          shellCommandOf(graph, node, ""),
          node.perImage,
          describe(graph, id)};
}

} // namespace dpcxx
