#include "runtime/src/backends/cuda/ptx/assembler.hpp"

#include <algorithm>
#include <span>
#include <unordered_set>
#include <utility>

namespace dpcxx::runtime::cuda::ptx {
namespace {

using Registers = std::unordered_set<std::string_view>;

/// Those that integers are compared by, and all that go into them.
Registers comparedRegistersOf(const Entry &entry) {
  Registers compared;
  const auto isCompared = [&](std::string_view name) { return compared.contains(name); };
  for (size_t known = SIZE_MAX; std::exchange(known, compared.size()) != compared.size();)
    for (auto each = entry.body.rbegin(); each != entry.body.rend(); ++each)
      if (!each->opcode.empty() && !each->isFloatingPoint() && !each->is("ld") &&
          (each->hasAny({"min", "max", "setp", "set", "slct", "abs", "call"}) ||
           (each->is("st") && each->hasAny({"local", "param"})) ||
           std::ranges::any_of(each->results(), isCompared)))
        for (const std::string_view input : each->inputs())
          compared.insert(input);
  return compared;
}

/// `code` in a scope where `%hidden` holds a zero that ptxas does not know: the first word of the
/// kernel's third parameter, in a launch that is not cut into parts.
std::string withHiddenZero(const std::string &code, unsigned width, const Entry &entry) {
  return "{\n.reg .b" + std::to_string(width) + " %hidden;\nld.param.u" +
         std::to_string(std::min(width, 32U)) + " %hidden, [" + std::string(entry.name) +
         "_param_2];\n" + code + "\n}";
}

/// Whether ptxas may see a negation in it. It finds more constants than `constants` has.
bool mayNegate(const Statement &statement, const Constants &constants) {
  const auto mayBeMinusOne = [&](std::string_view factor) {
    const auto known = constants.find(factor);
    return known == constants.end() ? !namesIn(factor).empty()
                                    : uint16_t(known->second) == UINT16_MAX;
  };
  return statement.is("sub") || statement.is("neg") ||
         ((statement.is("mul") || statement.is("mad")) && !statement.has("hi") &&
          mayBeMinusOne(statement.operands.at(1)) && mayBeMinusOne(statement.operands.at(2)));
}

/// A `neg` as a `sub` from `%hidden`, or a `mul` as a `mad` to it.
std::string withHiddenTerm(const Statement &statement) {
  std::string text = statement.is("neg") ? "sub" : "mad";
  for (const std::string_view part : std::span(statement.opcode).subspan(1))
    text += "." + std::string(part);
  Names operands = statement.operands;
  operands.insert(statement.is("neg") ? operands.begin() + 1 : operands.end(), "%hidden");
  for (const char *separator = " "; const std::string_view operand : operands)
    text.append(std::exchange(separator, ", ")).append(operand);
  return text + ";";
}

/// Passes an operand of a statement without a predicate through an `xor` with a parameter that is
/// zero, so that ptxas cannot know its value.
void hide(Statement &statement, std::string_view operand, const Entry &entry) {
  const unsigned width = widthOf(operand);
  statement.text.replace(operand.data() - statement.opcode[0].data(), operand.size(), "%hidden");
  statement.text = withHiddenZero("xor.b" + std::to_string(width) + " %hidden, %hidden, " +
                                      std::string(operand) + ";\n" + statement.text,
                                  width, entry);
}

} // namespace

// From sm_90 on, ptxas makes one instruction of `min(a - b, c)`, also where that is spelled as a
// comparison. If it learns only afterwards that `a` is constant, as it does through 64-bit
// arithmetic, CUDA 12.9 and 13.0 compute `min(b - a, c)`. LLVM leaves it no such constants to find,
// but a variant has many. So a difference that may be compared is either computed here or has an
// `a` that is never constant. A negation, or a factor of -1, would make a difference of the sum
// that takes it, so it gets such an `a` too.
bool protectDifferences(Entry &entry, const Constants &constants) {
  const Registers compared = comparedRegistersOf(entry);
  for (Statement &statement : entry.body) {
    if (statement.opcode.empty() || !integerTypeOf(statement.opcode.back()) ||
        !mayNegate(statement, constants) || !compared.contains(statement.operands.at(0)))
      continue;
    const std::string_view result = statement.operands[0];
    const std::string_view minuend = statement.is("sub")   ? statement.operands.at(1)
                                     : statement.is("mad") ? statement.operands.at(3)
                                                           : "";
    if (!minuend.empty() && namesIn(minuend).empty())
      continue;
    const unsigned width = widthOf(result);
    if (width == 0 || (!minuend.empty() && widthOf(minuend) == 0) || !statement.predicate.empty())
      return false;
    if (const auto known = constants.find(result); known != constants.end())
      statement.text = moveOfConstant(result, known->second);
    else if (minuend.empty())
      statement.text = withHiddenZero(withHiddenTerm(statement), width, entry);
    else
      hide(statement, minuend, entry);
  }
  return true;
}

// ptxas does this itself, but not in relocatable code, which is all that the driver's linker makes.
// `red` differs only in that it cannot begin an acquire pattern, and one of those needs a fence or
// an acquiring access.
void dropAtomicResults(Entry &entry) {
  Registers read;
  for (const Statement &statement : entry.body) {
    if (statement.hasAny({"fence", "membar", "acquire", "acq_rel", "cluster", "call"}))
      return;
    for (const std::string_view input : statement.inputs())
      read.insert(input);
  }
  // An instruction without a result, such as `brx.idx`, counts as a writer of its first operand.
  for (Statement &statement : entry.body)
    if (statement.is("atom") && statement.hasAny({"add", "and", "or", "xor", "min", "max"}) &&
        entry.isOnlyWriter(statement) && widthOf(statement.operands.at(0)) != 0 &&
        statement.operands.size() == 3 && !read.contains(statement.operands[0])) {
      statement.text = "red";
      for (const std::string_view part : std::span(statement.opcode).subspan(1))
        statement.text += "." + std::string(part);
      statement.text += " " + std::string(statement.operands[1]) + ", " +
                        std::string(statement.operands[2]) + ";";
    }
}

} // namespace dpcxx::runtime::cuda::ptx
