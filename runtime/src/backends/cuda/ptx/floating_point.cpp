// PTX defines the result of each floating-point instruction exactly, so no optimisation changes
// one, but for two kinds:
//
// - A multiplication and an addition that name no rounding may be fused. The step `ptx` names the
//   rounding of all, so a kernel that still has such an instruction is left alone.
// - An *approximation*, such as `ex2.approx` or `div.full`, has a bound on its error. Given a
//   constant, ptxas computes it itself, and gets other bits than the hardware. So each must be
//   folded in both kernels or in neither, and by the same version of ptxas.
//
// The operand of an approximation must therefore be one of these:
// - Literal: computed from the kernel's own numbers alone, which is the same in both kernels.
// - Opaque in the original: it depends on what ptxas cannot know. In the variant it passes through
//   an `xor` with a parameter that is zero, so whatever else ptxas has learned, it cannot fold it.
// Anything else, such as a loop's counter, may be constant once a loop is unrolled.
//
// ptxas also merges approximations, as `rcp(ex2(x))` into `ex2(-x)`, which the `xor` would prevent.
// So the result of one, an *estimate*, is not opaque until a sum or a product has rounded it.
//
// The opaque registers are a greatest fixed point: all start so, and one stops being so if any of
// its writers may give a constant, or if it is compared with what may be one: behind `x == 7`,
// ptxas puts 7 for `x`.
#include "runtime/src/backends/cuda/ptx/floating_point.hpp"

#include "runtime/abi/cuda_kernel.hpp"
#include "runtime/src/backends/cuda/ptx/assembler.hpp"

#include <algorithm>
#include <span>
#include <unordered_set>
#include <utility>

namespace dpcxx::runtime::cuda::ptx {
namespace {

using Registers = std::unordered_set<std::string_view>;

bool isAny(const Statement &statement, std::initializer_list<std::string_view> operations) {
  return std::ranges::any_of(operations, [&](std::string_view each) { return statement.is(each); });
}

bool mayBeFused(const Statement &statement) {
  return isAny(statement, {"add", "sub", "mul", "mad"}) && statement.isFloatingPoint() &&
         std::ranges::none_of(Names{"rn", "rz", "rm", "rp"},
                              [&](std::string_view mode) { return statement.has(mode); });
}

bool isApproximation(const Statement &statement) {
  return statement.has("approx") || statement.has("full");
}

/// Where work-groups share a block these get a predicate, and ptxas folds nothing beyond it.
bool isSequence(const Statement &statement) {
  return isAny(statement, {"div", "sqrt", "rcp"}) && !statement.has("approx");
}

Registers literalsOf(const Entry &entry) {
  Registers literals;
  for (size_t known = SIZE_MAX; std::exchange(known, literals.size()) != literals.size();)
    for (const Statement &statement : entry.body)
      if ((statement.is("mov") || statement.isFloatingPoint()) && !isSequence(statement) &&
          entry.isOnlyWriter(statement) && std::ranges::all_of(statement.inputs(), [&](auto each) {
            return literals.contains(each);
          }))
        for (const std::string_view result : statement.results())
          literals.insert(result);
  return literals;
}

/// Of a division, the divisor, and the dividend only if the divisor is folded.
std::string_view decidingOperand(const Statement &statement, const Registers &literals) {
  const std::string_view last = statement.operands.back();
  return statement.is("div") && (namesIn(last).empty() || literals.contains(last))
             ? statement.operands.at(1)
             : last;
}

/// ptxas knows none of their values, since an operand that is not literal must be opaque.
Registers estimatesOf(const Entry &entry, const Registers &literals) {
  Registers estimates;
  for (const Statement &statement : entry.body)
    if (isApproximation(statement) && entry.isOnlyWriter(statement))
      if (const std::string_view operand = decidingOperand(statement, literals);
          !namesIn(operand).empty() && !literals.contains(operand))
        estimates.insert(statement.operands[0]);
  return estimates;
}

/// For each statement, the first in the text that may run after it, or itself.
std::vector<size_t> earliestReached(const Entry &entry) {
  std::unordered_map<std::string_view, size_t> labels;
  for (size_t at = 0; at < entry.body.size(); ++at)
    labels.emplace(entry.body[at].label, at);
  std::vector<size_t> earliest(entry.body.size());
  for (size_t at = earliest.size(), target = at; at-- > 0;) {
    const Statement &statement = entry.body[at];
    if (statement.is("brx"))
      target = 0;
    else if (statement.is("bra") && labels.contains(statement.operands.at(0)))
      target = std::min(target, labels.at(statement.operands[0]));
    earliest[at] = std::min(at, target);
  }
  for (size_t &each : earliest)
    each = earliest[each];
  return earliest;
}

class Opacity {
public:
  Opacity(const Entry &entry, const Registers &literals)
      : entry(entry), literals(literals), estimates(estimatesOf(entry, literals)) {
    const std::vector<size_t> earliest = earliestReached(entry);
    for (bool hasChanged = true; std::exchange(hasChanged, false);)
      for (size_t at = 0; at < entry.body.size(); ++at) {
        const Statement &statement = entry.body[at];
        if (mayRevealInputs(statement))
          for (const std::string_view input : statement.inputs()) {
            hasChanged |= revealed.insert(input).second;
            transparent.insert(input);
          }
        if (statement.is("call") ||
            (statement.is("st") && !statement.has("param") && !isOpaque(statement.operands.at(1))))
          for (size_t &first : spacesOf(statement))
            hasChanged |= std::exchange(first, std::min(first, earliest[at])) > earliest[at];
        else if (!givesOpaque(statement, at))
          for (const std::string_view result : statement.results())
            hasChanged |= transparent.insert(result).second;
      }
  }

  /// Of a vector, every element.
  bool isOpaque(std::string_view operand) const {
    const Names names = namesIn(operand);
    return std::ssize(names) == std::ranges::count(operand, ',') + 1 &&
           std::ranges::all_of(names, [&](std::string_view name) {
             return entry.writers.contains(name) ? !transparent.contains(name) : isOpaqueId(name);
           });
  }

private:
  /// An id is 0 along an axis whose size ptxas knows to be 1.
  bool isOpaqueId(std::string_view name) const {
    if (!name.starts_with('%'))
      return false;
    const size_t required = entry.header.find(".reqntid");
    return required == std::string::npos || !name.starts_with("%tid") ||
           (name == "%tid.x" && !entry.header.substr(required).starts_with(".reqntid 1,"));
  }

  /// Comparisons with literals do not count: LLVM has already drawn their conclusions.
  bool mayRevealInputs(const Statement &statement) const {
    if (isAny(statement, {"mov", "cvt"}))
      return std::ranges::any_of(statement.results(),
                                 [&](auto name) { return revealed.contains(name); });
    return statement.is("setp") && !statement.isFloatingPoint() &&
           (statement.has("eq") || statement.has("ne")) &&
           std::ranges::any_of(statement.inputs(), [&](auto name) {
             return !literals.contains(name) && !isOpaque(name);
           });
  }

  std::span<size_t> spacesOf(const Statement &statement) {
    const std::span all(firstForwarded);
    return statement.has("global")   ? all.subspan(0, 1)
           : statement.has("shared") ? all.subspan(1, 1)
           : statement.has("local")  ? all.subspan(2, 1)
                                     : all;
  }

  bool givesOpaque(const Statement &statement, size_t at) {
    if (statement.is("ld") && statement.has("param"))
      return statement.operands.at(1).find("retval") == std::string_view::npos;
    if (isAny(statement, {"ld", "atom"}))
      return statement.has("nc") || at < std::ranges::min(spacesOf(statement));
    if (statement.is("shfl"))
      return isOpaque(statement.operands.at(1));
    if (isApproximation(statement))
      return false;
    Names inputs = statement.inputs();
    std::erase_if(inputs, [&](std::string_view name) { return literals.contains(name); });
    const auto opaque = std::ranges::count_if(inputs, [&](auto name) { return isOpaque(name); });
    // Because of NaN, no operand of these makes another irrelevant.
    if (statement.isFloatingPoint() && isAny(statement, {"add", "sub", "mul", "fma", "div"}))
      return opaque != 0 || (!inputs.empty() && std::ranges::all_of(inputs, [&](auto name) {
               return estimates.contains(name);
             }));
    if (statement.is("selp") && isOpaque(statement.operands.at(1)) &&
        isOpaque(statement.operands.at(2)))
      return true;
    return opaque != 0 && (opaque == std::ssize(inputs) || isAny(statement, {"add", "sub", "xor"}));
  }

  const Entry &entry;
  const Registers &literals;
  const Registers estimates;
  Registers transparent;
  /// Those of them whose value a comparison may give away.
  Registers revealed;
  /// For global, shared and local memory: the first statement that may read a stored constant.
  size_t firstForwarded[3] = {SIZE_MAX, SIZE_MAX, SIZE_MAX};
};

} // namespace

bool preserveFloatingPoint(Entry &entry, bool isSameAssembler) {
  // ptxas may inline a function, whose arguments then count as operands.
  const auto elsewhere = [&](std::string_view text) {
    return entry.before.find(text) != std::string::npos ||
           entry.after.find(text) != std::string::npos;
  };
  const bool callsApproximation =
      std::ranges::any_of(entry.body, [](const Statement &each) { return each.is("call"); }) &&
      (elsewhere(".approx") || elsewhere("div.full"));
  if (std::ranges::any_of(entry.body, mayBeFused) || (callsApproximation && elsewhere("tid.")))
    return false;
  if (!callsApproximation && std::ranges::none_of(entry.body, isApproximation))
    return true;
  // LLVM has folded what literals decide, but ptxas alone sees a specialization constant's value.
  if (!isSameAssembler || std::ranges::any_of(entry.body, [](const Statement &each) {
        return each.is("mov") && each.operands.at(0).starts_with(abi::ConstantRegisterPrefix);
      }))
    return false;

  const Registers literals = literalsOf(entry);
  const Opacity original(entry, literals);
  for (Statement &statement : entry.body) {
    if (!isApproximation(statement) &&
        !(callsApproximation && statement.is("st") && statement.has("param")))
      continue;
    const std::string_view operand = decidingOperand(statement, literals);
    if (namesIn(operand).empty() || literals.contains(operand))
      continue;
    if (!original.isOpaque(operand) || widthOf(operand) == 0 || !statement.predicate.empty())
      return false;
    hide(statement, operand, entry);
  }
  return true;
}

} // namespace dpcxx::runtime::cuda::ptx
