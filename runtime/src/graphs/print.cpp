// A command graph in Graphviz's DOT language.
#include "runtime/src/graphs/graph.hpp"

#include <fstream>
#include <iomanip>
#include <sstream>

namespace dpcxx::runtime {
namespace {

const char *nameOf(NodeType type) {
  constexpr const char *Names[] = {"empty",     "subgraph",  "kernel",         "memcpy",
                                   "memset",    "memfill",   "prefetch",       "memadvise",
                                   "barrier",   "host_task", "native_command", "async_malloc",
                                   "async_free"};
  static_assert(std::size(Names) == size_t(NodeType::async_free) + 1);
  return Names[size_t(type)];
}

std::ostream &operator<<(std::ostream &out, const Operand &operand) {
  return operand.binding ? out << "accessor " << *operand.binding : out << operand.address;
}

void describeOperands(std::ostream &out, const Command &command) {
  const Action &action = command.action;
  if (const auto *kernel = std::get_if<KernelAction>(&action))
    out << "\nwork-items " << kernel->globalSize()[2] << " x " << kernel->globalSize()[1] << " x "
        << kernel->globalSize()[0];
  else if (const auto *copy = std::get_if<CopyAction>(&action))
    out << '\n' << copy->size << " bytes from " << copy->source << " to " << copy->destination;
  else if (const auto *fill = std::get_if<FillAction>(&action))
    out << '\n' << fill->size << " bytes at " << fill->destination;
  else if (const auto *rows = std::get_if<CopyRowsAction>(&action))
    out << '\n' << rows->rows.count << " rows from " << rows->source << " to " << rows->destination;
  else if (const auto *filled = std::get_if<FillRowsAction>(&action))
    out << '\n' << filled->rows.count << " rows at " << filled->destination;
  for (size_t index = 0; const Requirement &each : command.bindings.requirements)
    out << "\naccessor " << index++ << (each.writes ? " writes " : " reads ")
        << each.end - each.begin << " bytes of buffer " << each.object.get();
}

std::string labelOf(const GraphNode &node, bool isVerbose) {
  const Command &command = *node.body->command();
  std::ostringstream label;
  label << node.index << ": " << nameOf(node.body->type);
  if (const auto *kernel = std::get_if<KernelAction>(&command.action))
    label << '\n' << kernel->name();
  else if (const auto *foreign = std::get_if<ForeignKernelAction>(&command.action))
    label << '\n' << foreign->nameOn(node.graph.device);
  if (isVerbose)
    describeOperands(label, command);
  return label.str();
}

} // namespace

void Graph::print(const std::string &path, bool isVerbose) {
  if (!path.ends_with(".dot"))
    fail(sycl::errc::invalid,
         "print_graph writes only files whose names end in .dot, not '" + path + "'");
  const std::lock_guard lock(mutex);
  std::ofstream file(path);
  file.imbue(std::locale::classic());
  file << "digraph commands {\n";
  for (const GraphNode &node : nodes) {
    file << "  " << node.index << " [label=" << std::quoted(labelOf(node, isVerbose)) << "];\n";
    for (const size_t predecessor : node.predecessors)
      file << "  " << predecessor << " -> " << node.index << ";\n";
  }
  if (!(file << "}\n" << std::flush))
    fail(sycl::errc::invalid, "print_graph cannot write '" + path + "'");
}

} // namespace dpcxx::runtime
