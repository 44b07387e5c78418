#include "phases/views/print.hpp"

#include "support/json_text.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

namespace dpcxx {

/// A node that does a fused phase's work reads that phase's inputs too; the tree hides this.
static std::vector<NodeId> operandsOf(const Plan &plan, const Node &node) {
  for (const FileId input : node.command.inputs)
    if (node.is(phase::Assembler) && plan.files[input].type == &type::Assembly)
      return {*plan.files[input].producer};
  return plan.dependenciesOf(node);
}

static const FileInfo &resultOf(const Plan &plan, const Node &node) {
  return plan.files[node.command.outputs.front()];
}

/// Only standard input needs a step.
static std::string inputPathOf(const Plan &plan, const Node &input) {
  return input.command.runs == Command::Runs::Step ? "-" : resultOf(plan, input).path;
}

static std::string resultTypeOf(const Plan &plan, const Node &node) {
  const FileInfo &result = resultOf(plan, node);
  if (node.is(phase::PostLink))
    return "tempfiletable";
  return result.language.empty() ? result.type->name.str() : result.language;
}

static const char *sideName(Side side) {
  return side == Side::Plain ? "none" : side == Side::Host ? "host-sycl" : "device-sycl";
}

namespace {

class TreePrinter {
public:
  TreePrinter(const Plan &plan, llvm::raw_ostream &out)
      : plan(plan), out(out), numbers(plan.nodes.size()) {}

  /// Prints a node's operands and then the node, unless it was printed before. Returns its number.
  unsigned print(NodeId id, const std::string &indent, llvm::StringRef mark) {
    if (numbers[id])
      return *numbers[id];
    const Node &node = plan.nodes[id];
    const std::string childIndent = indent + (mark.empty() ? "" : mark == "+- " ? "   " : "|  ");
    const bool isOffload = node.is(phase::Offload);
    std::vector<std::string> operands;
    for (const NodeId operand : operandsOf(plan, node)) {
      const std::string number =
          std::to_string(print(operand, childIndent, operands.empty() ? "+- " : "|- "));
      operands.push_back(isOffload ? offloadOperand(plan.nodes[operand].owner) + " {" + number + "}"
                                   : number);
    }

    numbers[id] = next++;
    out << indent << mark << *numbers[id] << ": " << node.phase->name.str() << ", ";
    if (node.is(phase::Input))
      out << '"' << inputPathOf(plan, node) << '"';
    else
      out << (isOffload ? "" : "{") << llvm::join(operands, ", ") << (isOffload ? "" : "}");
    out << ", " << resultTypeOf(plan, node);
    if (!isOffload && node.owner.side != Side::Plain) {
      const bool hasArchitecture = node.owner.target && !node.owner.target->architecture.empty();
      out << ", (" << sideName(node.owner.side)
          << (hasArchitecture ? ", " + node.owner.target->architecture : "") << ')';
    }
    out << '\n';
    return *numbers[id];
  }

private:
  std::string offloadOperand(const Owner &owner) const {
    std::string triple = owner.target ? owner.target->triple : plan.hostTriple;
    if (owner.target && !owner.target->architecture.empty())
      triple += ":" + owner.target->architecture;
    return std::string("\"") + sideName(owner.side) + " (" + triple + ")\"";
  }

  const Plan &plan;
  llvm::raw_ostream &out;
  std::vector<std::optional<unsigned>> numbers;
  unsigned next = 0;
};

} // namespace

void printPhaseTree(const Plan &plan, llvm::raw_ostream &out) {
  // The main results come first, so that a dependency file does not take the passes for its own.
  TreePrinter printer(plan, out);
  for (const bool dependencyFiles : {false, true})
    for (const FileId result : plan.results)
      if ((plan.files[result].type == &type::Dependencies) == dependencyFiles)
        printer.print(*plan.files[result].producer, "", "");
}

std::string describe(const Plan &plan, NodeId id) {
  const Node &node = plan.nodes[id];
  const auto first = llvm::partition_point(
      plan.nodes, [&](const Node &each) { return each.owner.group < node.owner.group; });
  std::string text = node.phase->name.str();
  if (first->is(phase::Input) && resultOf(plan, *first).type == &type::Source)
    text += " " + inputPathOf(plan, *first);
  return node.owner.side == Side::Plain ? text : text + " (" + node.owner.name() + ")";
}

static llvm::json::Object toJson(const Plan &plan, NodeId id, llvm::StringRef intermediatePrefix) {
  const Node &node = plan.nodes[id];
  llvm::json::Object object{
      {"id", id},
      {"kind", node.phase->name.str()},
      {"type", resultTypeOf(plan, node)},
      {"side", sideName(node.owner.side)},
      {"perImage", node.perImage},
      {"inputs", plan.dependenciesOf(node)},
      {"command", llvm::json::Array(
                      llvm::map_range(shellCommandOf(plan, node, intermediatePrefix), jsonText))}};
  if (node.owner.target) {
    object["target"] = node.owner.target->triple;
    object["architecture"] = node.owner.target->architecture;
  }
  if (const std::string &path = resultOf(plan, node).path; !path.empty())
    object["path"] = jsonText(path);
  return object;
}

void printPhaseJson(const Plan &plan, llvm::StringRef intermediatePrefix, llvm::raw_ostream &out) {
  llvm::json::Array nodes;
  for (NodeId id = 0; id < plan.nodes.size(); ++id)
    nodes.push_back(toJson(plan, id, intermediatePrefix));
  llvm::json::OStream(out, 2).value(
      llvm::json::Object{{"version", 1}, {"nodes", std::move(nodes)}});
  out << '\n';
}

/// llvm::DOT::EscapeString passes escapes and entities through, and changes tabs.
static std::string dotText(llvm::StringRef text) {
  std::string escaped;
  for (const char character : jsonText(text)) {
    if (character == '"' || character == '\\')
      escaped += '\\';
    escaped += character == '\n' ? "\\n" : character == '&' ? "&amp;" : std::string(1, character);
  }
  return escaped;
}

void printPhaseDot(const Plan &plan, llvm::raw_ostream &out) {
  out << "digraph phases {\n  node [shape=box];\n";
  for (NodeId id = 0; id < plan.nodes.size(); ++id) {
    out << "  n" << id << " [label=\"" << dotText(describe(plan, id)) << "\"];\n";
    for (const NodeId operand : operandsOf(plan, plan.nodes[id]))
      out << "  n" << operand << " -> n" << id << ";\n";
  }
  out << "}\n";
}

} // namespace dpcxx
