#include "runtime/src/backends/cuda/ptx/integers.hpp"

#include <algorithm>
#include <bit>
#include <span>
#include <utility>

namespace dpcxx::runtime::cuda::ptx {
namespace {

using Wide = __uint128_t;

std::optional<uint64_t> valueOf(std::string_view operand, const Constants &constants) {
  const auto known = constants.find(operand);
  return known == constants.end() ? integerOf(operand) : known->second;
}

/// `name` is the opcode without its type. The values are extended as that type says.
std::optional<uint64_t> compute(std::string_view name, IntegerType type, uint64_t a, uint64_t b,
                                uint64_t c) {
  const auto widen = [&](uint64_t value) { return type.isSigned ? Wide(int64_t(value)) : value; };
  const bool isLess = type.isSigned ? int64_t(a) < int64_t(b) : a < b;
  const bool canShift = b < type.width, canDivide = int64_t(a) >= 0 && int64_t(b) > 0;
  if (name == "mul.wide")
    return a * b;
  const std::pair<std::string_view, uint64_t> results[] = {
      {"mov", a},
      {"add", a + b},
      {"sub", a - b},
      {"neg", -a},
      {"mul.lo", a * b},
      {"mad.lo", a * b + c},
      {"mul.hi", uint64_t(widen(a) * widen(b) >> type.width)},
      {"and", a & b},
      {"or", a | b},
      {"min", isLess ? a : b},
      {"max", isLess ? b : a},
      {canShift ? "shl" : "", a << b % 64},
      {canShift ? "shr" : "", uint64_t(widen(a) >> b % 64)},
      {canDivide ? "div" : "", canDivide ? a / b : 0}};
  for (const auto &[operation, result] : results)
    if (operation == name)
      return type.extend(result);
  return std::nullopt;
}

std::optional<uint64_t> evaluate(const Statement &statement, const Constants &constants) {
  const Names &opcode = statement.opcode;
  const std::optional<IntegerType> type = integerTypeOf(opcode.back());
  uint64_t values[3] = {};
  if (!type || opcode.size() < 2 || opcode.size() > 3 || statement.operands.size() > 4)
    return std::nullopt;
  for (uint64_t *next = values; const auto operand : std::span(statement.operands).subspan(1)) {
    const std::optional<uint64_t> value = valueOf(operand, constants);
    if (!value)
      return std::nullopt;
    *next++ = type->extend(*value);
  }
  if (const auto result = integerTypeOf(opcode[1]); result && statement.is("cvt"))
    return result->extend(values[0]);
  // A shift's count has 32 bits whatever the type.
  if ((statement.is("shl") || statement.is("shr")) && statement.operands.size() == 3)
    values[1] = uint32_t(valueOf(statement.operands[2], constants).value_or(0));
  return compute({opcode[0].data(), opcode.back().data() - 1}, *type, values[0], values[1],
                 values[2]);
}

/// Writes instructions of one width, each to a register of its own.
class Sequence {
public:
  explicit Sequence(unsigned width) : width(width) {}

  /// `operation` ends in the first letter of its type.
  template <typename... Operands>
  std::string operator()(const char *operation, const Operands &...operands) {
    std::string result = "%step" + std::to_string(count++);
    text +=
        operation + std::to_string(width) + " " + result + (... + (", " + print(operands))) + ";\n";
    return result;
  }

  std::string finish(std::string_view destination, const std::string &result) const {
    const std::string type = ".b" + std::to_string(width) + " ";
    return "{\n.reg " + type + "%step<" + std::to_string(count + 1) + ">;\n" + text + "mov" + type +
           std::string(destination) + ", " + result + ";\n}";
  }

  const unsigned width;

private:
  static std::string print(const std::string &name) { return name; }
  std::string print(uint64_t value) const {
    return std::to_string(int64_t(IntegerType{width, true}.extend(value)));
  }

  std::string text;
  unsigned count = 0;
};

/// After Granlund and Montgomery, "Division by Invariant Integers using Multiplication" (1994).
std::string quotient(Sequence &emit, const std::string &x, uint64_t divisor, bool isSigned,
                     bool lacksTopBit) {
  const unsigned width = emit.width, log = std::bit_width(divisor - 1);
  if (divisor == 1)
    return x;
  if (std::has_single_bit(divisor) && !isSigned)
    return emit("shr.u", x, log);
  if (std::has_single_bit(divisor))
    return emit("shr.s", emit("add.s", x, emit("shr.u", emit("shr.s", x, width - 1), width - log)),
                log);
  const Wide power = Wide(1) << (width + log - 1);
  const auto factor = uint64_t(power / divisor + 1);
  if (isSigned) {
    const std::string floor = emit("shr.s", emit("add.s", emit("mul.hi.s", x, factor), x), log - 1);
    return emit("add.s", floor, emit("shr.u", x, width - 1));
  }
  if (Wide(factor) * divisor - power <= Wide(1) << (lacksTopBit ? log : log - 1))
    return emit("shr.u", emit("mul.hi.u", x, factor), log - 1);
  // The factor needs one bit more than a register has.
  const std::string high =
      emit("mul.hi.u", x, uint64_t((((Wide(1) << log) - divisor) << width) / divisor + 1));
  return emit("shr.u", emit("add.u", emit("shr.u", emit("sub.u", x, high), 1), high), log - 1);
}

} // namespace

void propagate(const Entry &entry, Constants &constants) {
  // Blocks are not in the order in which they run.
  for (size_t known = SIZE_MAX; std::exchange(known, constants.size()) != constants.size();)
    for (const Statement &statement : entry.body)
      if (statement.operands.size() > 1 && statement.results() == Names{statement.operands[0]} &&
          entry.isOnlyWriter(statement))
        if (const std::optional<uint64_t> value = evaluate(statement, constants))
          constants.emplace(statement.operands[0], *value);
}

void expandDivisions(Entry &entry, const Constants &constants, const Ranges &ranges) {
  for (Statement &statement : entry.body) {
    if (!(statement.is("div") || statement.is("rem")) || !statement.predicate.empty() ||
        statement.operands.size() != 3)
      continue;
    const std::optional<IntegerType> type = integerTypeOf(statement.opcode.back());
    const std::optional<uint64_t> known = valueOf(statement.operands[2], constants);
    if (!type || !known || int64_t(type->extend(*known)) <= 0)
      continue;
    const uint64_t divisor = type->extend(*known);
    const std::string x(statement.operands[1]);
    Sequence emit(type->width);
    const bool lacksTopBit = ranges.contains(x) && ranges.at(x).low >= 0;
    const bool isSigned = type->isSigned && !lacksTopBit;
    std::string result = quotient(emit, x, divisor, isSigned, lacksTopBit);
    if (statement.is("rem"))
      result = !isSigned && std::has_single_bit(divisor) ? emit("and.b", x, divisor - 1)
                                                         : emit("mad.lo.s", result, -divisor, x);
    statement.text = emit.finish(statement.operands[0], result);
  }
}

} // namespace dpcxx::runtime::cuda::ptx
