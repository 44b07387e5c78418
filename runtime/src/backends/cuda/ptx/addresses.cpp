// Neighbouring elements have addresses that differ by a constant, which a load takes for free. But
// ptxas cannot see that through 32-bit sums, which might wrap around.
//
// Where a register has a range nothing has wrapped, so its value is an exact linear form of other
// such registers. Those come from ids and constants alone and never change, like the pointer. So
// the statement that needs an address can compute it anew from them.
#include "runtime/src/backends/cuda/ptx/addresses.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace dpcxx::runtime::cuda::ptx {
namespace {

/// Modulo 2^64. The terms are registers of 32 bits, with their factors.
struct Form {
  std::string_view pointer = {};
  std::map<std::string_view, uint64_t> terms = {};
  uint64_t constant = 0;

  bool isConstant() const { return pointer.empty() && terms.empty(); }
};

Form scaled(Form form, uint64_t factor) {
  for (auto &[name, each] : form.terms)
    each *= factor;
  form.constant *= factor;
  return form;
}

Form sum(Form a, const Form &b) {
  if (a.pointer.empty())
    a.pointer = b.pointer;
  for (const auto &[name, factor] : b.terms)
    a.terms[name] += factor;
  a.constant += b.constant;
  return a;
}

using Forms = std::unordered_map<std::string_view, Form>;

/// Empty unless all are known.
std::vector<Form> operandsOf(const Statement &statement, const Forms &forms) {
  const unsigned width =
      integerTypeOf(statement.opcode.back()).value_or(IntegerType{64, true}).width;
  std::vector<Form> operands;
  for (size_t at = 1; at < statement.operands.size(); ++at)
    if (const std::optional<uint64_t> number = integerOf(statement.operands[at]))
      operands.push_back({.constant = IntegerType{width, true}.extend(*number)});
    else if (const auto known = forms.find(statement.operands[at]); known != forms.end())
      operands.push_back(known->second);
    else
      return {};
  return operands;
}

/// Of a statement whose result has a range.
std::optional<Form> formOf(const Statement &statement, const std::vector<Form> &operands) {
  if (operands.empty())
    return std::nullopt;
  const Form &a = operands[0], &b = operands[operands.size() > 1];
  if (statement.is("mov") || statement.is("cvt"))
    return a;
  if (statement.is("add") || statement.is("sub"))
    return sum(a, scaled(b, statement.is("add") ? 1 : -1));
  if (statement.is("shl") && b.isConstant())
    return scaled(a, uint64_t{1} << b.constant);
  if ((statement.is("mul") || statement.is("mad")) && (a.isConstant() || b.isConstant()))
    return sum(a.isConstant() ? scaled(b, a.constant) : scaled(a, b.constant),
               statement.is("mad") ? operands.back() : Form());
  return std::nullopt;
}

/// Leaves the statement as it is unless the index fits 32 bits.
void rewrite(Statement &statement, const Form &address, const Ranges &ranges) {
  int64_t scale = 0;
  for (const auto &[name, factor] : address.terms) {
    if (int64_t(factor) <= 0 || factor > UINT32_MAX)
      return;
    scale = std::gcd(scale, int64_t(factor));
  }
  std::string text = "{\n.reg .b32 %index;\nmov.b32 %index, 0;\n";
  Range index = {0, 0};
  for (const auto &[name, factor] : address.terms) {
    const int64_t step = int64_t(factor) / scale;
    index = {index.low + ranges.at(name).low * step, index.high + ranges.at(name).high * step};
    text += "mad.lo.s32 %index, " + std::string(name) + ", " + std::to_string(int32_t(step)) +
            ", %index;\n";
  }
  if (scale == 0 || scale > INT32_MAX || index.low < INT32_MIN || index.high > INT32_MAX)
    return;
  const std::string result(statement.operands[0]);
  const std::string add = "add.s64 " + result + ", " + result + ", ";
  statement.text = text + "mul.wide.s32 " + result + ", %index, " + std::to_string(scale) + ";\n" +
                   add + std::string(address.pointer) + ";\n" + add +
                   std::to_string(int64_t(address.constant)) + ";\n}";
}

} // namespace

void simplifyAddresses(Entry &entry, const Ranges &ranges, const Names &captured) {
  Forms forms;
  for (Statement &statement : entry.body) {
    if (statement.operands.size() < 2 || !entry.isOnlyWriter(statement))
      continue;
    for (const std::string_view each : statement.results())
      if (ranges.contains(each) && ranges.at(each).low == ranges.at(each).high)
        forms[each] = {.constant = uint64_t(ranges.at(each).low)};
    const std::string_view result = statement.operands[0];
    if (forms.contains(result))
      continue;
    const std::vector<Form> operands = operandsOf(statement, forms);
    if (ranges.contains(result)) {
      if (const std::optional<Form> form = formOf(statement, operands))
        forms[result] = *form;
      else if (widthOf(result) == 32)
        forms[result] = {.terms = {{result, 1}}};
    } else if (statement.is("cvta") && std::ranges::count(captured, statement.operands[1]) != 0) {
      forms[result] = {.pointer = result};
    } else if (statement.opcode == Names{"add", "s64"} && operands.size() == 2 &&
               operands[0].pointer.empty() != operands[1].pointer.empty()) {
      rewrite(statement, forms[result] = sum(operands[0], operands[1]), ranges);
    }
  }
}

} // namespace dpcxx::runtime::cuda::ptx
