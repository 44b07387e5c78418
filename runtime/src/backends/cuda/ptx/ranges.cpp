// Each range is computed as if nothing wrapped around, and is kept only if it fits its register:
// then nothing did. An unsigned instruction counts only where its operands cannot be negative.
#include "runtime/src/backends/cuda/ptx/ranges.hpp"

#include <algorithm>
#include <bit>
#include <span>
#include <utility>

namespace dpcxx::runtime::cuda::ptx {
namespace {

/// Empty unless all are known.
std::vector<Range> operandsOf(const Statement &statement, const Ranges &always,
                              const Ranges &here) {
  const std::optional<IntegerType> type = integerTypeOf(statement.opcode.back());
  std::vector<Range> operands;
  if (!type || type->width < 32 || statement.opcode.size() > 3)
    return {};
  for (const std::string_view operand : std::span(statement.operands).subspan(1))
    if (const std::optional<uint64_t> number = integerOf(operand)) {
      const auto value = int64_t(IntegerType{type->width, true}.extend(*number));
      operands.push_back({value, value});
    } else if (const Ranges &ranges = here.contains(operand) ? here : always;
               ranges.contains(operand)) {
      operands.push_back(ranges.at(operand));
    } else {
      return {};
    }
  // `cvt` may read the low half of a wider register.
  const __int128_t limit = __int128_t{1} << (type->width - 1);
  const auto fits = [&](Range each) { return each.low >= -limit && each.high < limit; };
  return std::ranges::all_of(operands, fits) ? operands : std::vector<Range>();
}

Range sum(Range a, Range b) { return {a.low + b.low, a.high + b.high}; }

Range product(Range a, Range b) {
  const auto [low, high] =
      std::minmax({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
  return {low, high};
}

/// All the bits that a number up to this one may have.
uint64_t bitsUpTo(__int128_t high) { return (uint64_t{1} << std::bit_width(uint64_t(high))) - 1; }

std::optional<Range> compute(const Statement &statement, std::span<const Range> operands) {
  const Range a = operands.front(), b = operands[operands.size() > 1];
  const bool isNatural = a.low >= 0 && b.low >= 0, isByConstant = b.low == b.high;
  const bool keepsSign = isNatural || statement.opcode.back()[0] == 's';
  if (statement.is("mov") || (statement.is("cvt") && keepsSign &&
                              integerTypeOf(statement.opcode[1]).value_or(IntegerType{}).width ==
                                  widthOf(statement.operands[0])))
    return a;
  if (statement.is("add") && statement.opcode.size() == 2)
    return sum(a, b);
  if (statement.is("sub") && statement.opcode.size() == 2)
    return sum(a, {-b.high, -b.low});
  if (statement.is("mul") && (statement.has("lo") || (statement.has("wide") && keepsSign)))
    return product(a, b);
  if (statement.is("mad") && statement.has("lo"))
    return sum(product(a, b), operands.back());
  if (statement.is("and") && a.low >= 0 && (isByConstant || b.low >= 0))
    return Range{0, std::min<__int128_t>(a.high, isByConstant ? b.low & bitsUpTo(a.high) : b.high)};
  if (!isNatural)
    return std::nullopt;
  if (statement.is("or"))
    return Range{std::max(a.low, b.low), bitsUpTo(std::max(a.high, b.high))};
  if (statement.is("shl") && b.high < 32)
    return Range{a.low << b.low, a.high << b.high};
  if (statement.is("shr") && b.high < 64)
    return Range{a.low >> b.high, a.high >> b.low};
  if (statement.is("div") && b.low > 0)
    return Range{a.low / b.high, a.high / b.low};
  if (statement.is("rem") && b.low > 0)
    return Range{0, std::min(a.high, b.high - 1)};
  return std::nullopt;
}

std::optional<bool> compare(std::string_view relation, Range a, Range b) {
  if (relation == "gt" || relation == "le")
    std::swap(a, b);
  const bool isNegated = relation == "ge" || relation == "le" || relation == "ne";
  if (relation == "eq" || relation == "ne") {
    if (a.high < b.low || b.high < a.low)
      return isNegated;
    if (a.low == b.high && a.high == b.low)
      return !isNegated;
  } else if (relation == "lt" || relation == "gt" || isNegated) {
    if (a.high < b.low)
      return !isNegated;
    if (a.low >= b.high)
      return isNegated;
  }
  return std::nullopt;
}

} // namespace

std::optional<Range> rangeOf(const Statement &statement, const Ranges &always, const Ranges &here) {
  const unsigned width = statement.operands.size() < 2 ? 0 : widthOf(statement.operands[0]);
  if (width < 32 || !statement.predicate.empty())
    return std::nullopt;
  const std::vector<Range> operands = operandsOf(statement, always, here);
  const auto result = operands.empty() ? std::nullopt : compute(statement, operands);
  const __int128_t limit = __int128_t{1} << (width - 1);
  return result && result->low >= -limit && result->high < limit ? result : std::nullopt;
}

std::optional<bool> outcomeOf(const Statement &statement, const Ranges &always,
                              const Ranges &here) {
  if (!statement.is("setp") || !statement.predicate.empty() || statement.results().size() != 1)
    return std::nullopt;
  const std::vector<Range> sides = operandsOf(statement, always, here);
  if (sides.size() != 2 ||
      (statement.opcode.back()[0] == 'u' && std::min(sides[0].low, sides[1].low) < 0))
    return std::nullopt;
  return compare(statement.opcode[1], sides[0], sides[1]);
}

void propagate(const Entry &entry, Ranges &ranges) {
  for (size_t known = SIZE_MAX; std::exchange(known, ranges.size()) != ranges.size();)
    for (const Statement &statement : entry.body)
      if (const auto result = rangeOf(statement, ranges); result && entry.isOnlyWriter(statement))
        ranges.emplace(statement.operands[0], *result);
}

} // namespace dpcxx::runtime::cuda::ptx
