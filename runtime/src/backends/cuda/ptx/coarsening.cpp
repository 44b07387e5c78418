// A thread runs one work-item of each of several work-groups, its *copies*, in lockstep: each
// instruction is repeated for each copy, with registers of its own. So all copies load before any
// waits for its data. That is one of the ways in which the GPU might have run them, and the
// instructions are the same, so the results are too. It takes a kernel whose threads share nothing
// but global memory, by plain loads and stores, and only branch forwards.
//
// Branches become predicates. `%on` says whether a copy would reach the current statement, and
// `%toN` whether it has branched to the Nth label. An instruction that only computes needs no
// predicate if no other block writes its results: a copy that skips it would leave them undefined.
#include "runtime/src/backends/cuda/ptx/coarsening.hpp"

#include <algorithm>
#include <cassert>
#include <map>
#include <set>
#include <span>

namespace dpcxx::runtime::cuda::ptx {
namespace {

using Statements = std::vector<const Statement *>;

bool isIn(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) != 0;
}

bool isJump(const Statement &statement) { return statement.is("bra") || statement.is("ret"); }
bool isAccess(const Statement &statement) {
  return (statement.is("ld") || statement.is("st")) && statement.has("global");
}

/// These are sequences, with branches of their own.
bool isCostly(const Statement &statement) {
  return isIn(statement.opcode[0], {"div", "rem", "sqrt", "rcp"});
}

bool onlyComputes(const Statement &statement) {
  if (statement.is("ld"))
    return statement.has("param");
  return !statement.has("cc") &&
         isIn(statement.opcode[0],
              {"abs",  "add", "and", "bfe",  "bfi",  "brev", "clz",   "copysign", "cvt",
               "cvta", "div", "fma", "lop3", "mad",  "max",  "min",   "mov",      "mul",
               "neg",  "not", "or",  "popc", "prmt", "rcp",  "rem",   "selp",     "set",
               "setp", "shf", "shl", "shr",  "sqrt", "sub",  "testp", "xor"});
}

bool isPlainAccess(const Statement &statement) {
  return isAccess(statement) &&
         !statement.hasAny({"volatile", "relaxed", "acquire", "release", "mmio"});
}

/// Those that may run, less the branches that are never taken. Empty if one goes backwards.
Statements reachableIn(const Entry &entry) {
  std::map<std::string_view, bool> known;
  std::set<std::string_view> passed, targets;
  Statements reachable;
  bool isReached = true;
  int depth = 0;
  for (const Statement &statement : entry.body) {
    // Inline assembly may use a label's name twice.
    depth += (statement.text == "{") - (statement.text == "}");
    if (depth > 1 && (!statement.label.empty() || isJump(statement)))
      return {};
    if (statement.opcode.empty()) {
      passed.insert(statement.label);
      isReached |= targets.contains(statement.label);
      if (statement.label.empty() || targets.contains(statement.label))
        reachable.push_back(&statement);
      continue;
    }
    if (statement.opcode == Names{"mov", "pred"} && entry.isOnlyWriter(statement))
      if (const std::optional<uint64_t> value = integerOf(statement.operands.at(1)))
        known[statement.operands[0]] = *value != 0;
    std::optional<bool> runs = true;
    if (!statement.predicate.empty()) {
      const auto value = known.find(namesIn(statement.predicate).at(0));
      runs = value == known.end()
                 ? std::nullopt
                 : std::optional(value->second != statement.predicate.starts_with("@!"));
    }
    if (!isReached || runs == false)
      continue;
    reachable.push_back(&statement);
    if (statement.is("bra") && passed.contains(*targets.insert(statement.operands.at(0)).first))
      return {};
    isReached = !isJump(statement) || runs != true;
  }
  return reachable;
}

bool canInterleave(const Statement &statement, const Entry &entry) {
  if (statement.opcode.empty())
    return true;
  // The other special registers would differ between the work-groups, or over time.
  const auto isCommon = [&](std::string_view name) {
    return !name.starts_with('%') || entry.writers.contains(name) || widthOf(name) != 0 ||
           (statement.opcode == Names{"mov", "u32"} &&
            isIn(name.substr(0, name.find('.')),
                 {"%tid", "%ntid", "%ctaid", "%nctaid", "%laneid"}));
  };
  return isJump(statement) || statement.is("griddepcontrol") ||
         (statement.predicate.empty() && (onlyComputes(statement) || isPlainAccess(statement)) &&
          std::ranges::all_of(statement.inputs(), isCommon));
}

uint32_t factorFor(const Statements &statements, Grid grid, uint64_t minThreads) {
  // A longer kernel is bound by its arithmetic, and a thread that loads more has enough in flight.
  constexpr size_t MaxInstructions = 200, MaxBytes = 32;
  size_t instructions = 0, loaded = 0;
  for (const Statement *statement : statements) {
    instructions += !statement->opcode.empty() && !statement->is("mov") && !statement->has("param");
    if (statement->is("ld") && isAccess(*statement))
      loaded += statement->results().size() *
                integerOf(statement->opcode.back().substr(1)).value_or(32) / 8;
  }
  for (const uint32_t factor : {4, 2})
    if (instructions <= MaxInstructions && loaded * factor <= MaxBytes &&
        grid.threads / factor >= minThreads &&
        (grid.width % factor == 0 || grid.width > 8 * factor))
      return factor;
  return 1;
}

class Interleaver {
public:
  Interleaver(const Statements &statements, const Entry &entry, uint32_t width, uint32_t factor)
      : writers(entry.writers), width(width), factor(factor) {
    std::map<std::string_view, size_t> blockOf;
    size_t blockCount = 0;
    // LLVM and our own edits declare these anew around each few instructions.
    const auto isScoped = [](std::string_view name) {
      return name.starts_with("%step") || isIn(name, {"%index", "%hidden", "tmp"});
    };
    for (const Statement *statement : statements) {
      if (!statement->label.empty())
        labels.try_emplace(statement->label, labels.size());
      blockCount += isJump(*statement) || !statement->label.empty();
      for (const std::string_view name : isJump(*statement) ? Names() : statement->results())
        if (blockOf.try_emplace(name, blockCount).first->second != blockCount && !isScoped(name))
          merged.insert(name);
      if (statement->is("mov") &&
          statement->operands.back().find("_param_") != std::string_view::npos)
        parameters.insert(statement->operands[0]);
      if (statement->text.starts_with(".reg"))
        for (const std::string_view name : namesIn(statement->text))
          if (!name.starts_with('.'))
            declared.insert(name);
    }
    text = "{\n";
    for (uint32_t copy = 0; copy < factor; ++copy)
      begin(copy);
  }

  void add(const Statement &statement) {
    if (statement.is("griddepcontrol") || (statement.opcode.empty() && statement.label.empty() &&
                                           !statement.text.starts_with(".reg")))
      text += statement.text + "\n";
    else
      for (uint32_t copy = 0; copy < factor; ++copy)
        text += copyOf(statement, copy);
  }

  std::string finish() const { return text + "ret;\n}"; }

private:
  static std::string own(std::string_view name, uint32_t copy) {
    return "%w" + std::to_string(copy) + (name.starts_with('%') ? "_" : "$") +
           std::string(name.substr(name.starts_with('%')));
  }
  static std::string helper(const std::string &name, uint32_t copy) {
    return "%" + name + "$" + std::to_string(copy);
  }
  std::string arrival(std::string_view label, uint32_t copy) const {
    return helper("to" + std::to_string(labels.at(label)), copy);
  }

  void begin(uint32_t copy) {
    const std::string on = helper("on", copy), group = helper("group", copy);
    text += ".reg .pred " + on + ", " + helper("jumps", copy) + ";\n.reg .b32 " + group +
            ";\nmov.u32 " + group + ", %ctaid.x;\nmad.lo.u32 " + group + ", " + group + ", " +
            std::to_string(factor) + ", " + std::to_string(copy) + ";\n";
    text += width % factor == 0
                ? "mov.pred " + on + ", -1;\n"
                : "setp.lt.u32 " + on + ", " + group + ", " + std::to_string(width) + ";\n";
    for (const auto &[label, number] : labels)
      text +=
          ".reg .pred " + arrival(label, copy) + ";\nmov.pred " + arrival(label, copy) + ", 0;\n";
  }

  /// A declaration such as `%r<9>` stands for names that end in a number.
  bool isRegister(std::string_view name) const {
    return declared.contains(name) ||
           declared.contains(name.substr(0, name.find_last_not_of("0123456789") + 1));
  }

  std::string renamed(std::string_view code, uint32_t copy) const {
    std::string result;
    for (const std::string_view name : namesIn(code)) {
      result.append(code.data(), name.data());
      result += name == "%ctaid.x"    ? helper("group", copy)
                : name == "%nctaid.x" ? std::to_string(width)
                : isRegister(name)    ? own(name, copy)
                                      : std::string(name);
      code.remove_prefix(name.data() + name.size() - code.data());
    }
    return result.append(code);
  }

  std::string jump(const Statement &statement, uint32_t copy) const {
    const std::string on = helper("on", copy), jumps = helper("jumps", copy);
    std::string code = "mov.pred " + jumps + ", -1;\n";
    if (!statement.predicate.empty())
      code = (statement.predicate.starts_with("@!") ? "not.pred " : "mov.pred ") + jumps + ", " +
             renamed(namesIn(statement.predicate).at(0), copy) + ";\n";
    code += "and.pred " + jumps + ", " + jumps + ", " + on + ";\nxor.pred " + on + ", " + on +
            ", " + jumps + ";\n";
    if (statement.is("ret"))
      return code;
    const std::string target = arrival(statement.operands.at(0), copy);
    return code + "or.pred " + target + ", " + target + ", " + jumps + ";\n";
  }

  /// Not so if the offset is computed.
  bool isWithinParameter(std::string_view address) const {
    const std::string_view base = namesIn(address).at(0);
    return !isRegister(base) || (parameters.contains(base) && writers.at(base) == 1);
  }

  std::string copyOf(const Statement &statement, uint32_t copy) const {
    const std::string on = helper("on", copy);
    if (!statement.label.empty())
      return "or.pred " + on + ", " + on + ", " + arrival(statement.label, copy) + ";\n";
    if (isJump(statement))
      return jump(statement, copy);
    assert(statement.predicate.empty());
    const bool needsPredicate =
        !statement.opcode.empty() &&
        (isAccess(statement) || isCostly(statement) ||
         (statement.is("ld") && !isWithinParameter(statement.operands.at(1))) ||
         std::ranges::any_of(statement.results(),
                             [&](auto name) { return merged.contains(name); }));
    return (needsPredicate ? "@" + on + " " : "") + renamed(statement.text, copy) + "\n";
  }

  const std::unordered_map<std::string_view, unsigned> &writers;
  const uint32_t width, factor;
  std::map<std::string_view, size_t> labels;
  /// All registers, those that several blocks write, and those that get a parameter's address.
  std::set<std::string_view> declared, merged, parameters;
  std::string text;
};

} // namespace

uint32_t coarsen(Entry &entry, Grid grid, uint64_t minThreads) {
  const Statements statements = reachableIn(entry);
  if (grid.width == 0 || statements.empty() ||
      !std::ranges::all_of(statements,
                           [&](const Statement *each) { return canInterleave(*each, entry); }))
    return 1;
  const uint32_t factor = factorFor(statements, grid, minThreads);
  if (factor == 1)
    return 1;
  Interleaver interleaver(statements, entry, grid.width, factor);
  for (const Statement *statement : statements)
    interleaver.add(*statement);
  entry.body = {{interleaver.finish()}};
  return factor;
}

} // namespace dpcxx::runtime::cuda::ptx
