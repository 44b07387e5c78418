#include "driver/library/published.hpp"

#include "phases/views/print.hpp"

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
  // In the order of node::Kind.
  constexpr driver::Node::Kind Kinds[] = {
      Input,          Preprocess, Compile,      Offload,     Backend,  Assemble,   Compile,
      Assemble,       Bundle,     Dependencies, Backend,     Unbundle, DeviceLink, PostLink,
      LlvmSpirv,      Backend,    Ptxas,        Fatbinary,   Backend,  Backend,    Archive,
      OffloadWrapper, Llc,        HostLink,     Dependencies};
  static_assert(std::size(Kinds) == std::variant_size_v<node::Kind>);
  return Kinds[node.kind.index()];
}

driver::Node published(const Plan &graph, NodeId id) {
  const Node &node = graph.nodes[id];
  const std::vector<NodeId> inputs = graph.dependenciesOf(node);
  const std::optional<Target> &target = node.lane.target;
  return {id,
          kindOf(node),
          static_cast<driver::Node::Side>(node.lane.side),
          target ? nameOf(target->kind).str() : "",
          target ? target->architecture : "",
          extensionOf(graph.files[node.command.outputs.front()].type).str(),
          {inputs.begin(), inputs.end()},
          shellCommandOf(graph, node, ""),
          node.perImage,
          describe(graph, id)};
}

} // namespace dpcxx
