#include "runtime/src/backends/cuda/ptx/syntax.hpp"

#include <algorithm>
#include <charconv>
#include <span>

namespace dpcxx::runtime::cuda::ptx {
namespace {

constexpr std::string_view Blanks = " \t\r\n";
constexpr size_t Nowhere = std::string_view::npos;

bool isDigit(char character) { return character >= '0' && character <= '9'; }

bool isInName(char character) {
  return isDigit(character) || ((character | ' ') >= 'a' && (character | ' ') <= 'z') ||
         character == '_' || character == '$' || character == '%' || character == '.';
}

std::string_view trim(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(Blanks), text.size()));
  return text.substr(0, text.find_last_not_of(Blanks) + 1);
}

/// Removes the first `count` characters, or all, and returns them.
std::string_view take(std::string_view &text, size_t count) {
  const std::string_view front = text.substr(0, count);
  text.remove_prefix(front.size());
  return front;
}

std::string_view takeThrough(std::string_view &text, std::string_view end) {
  const size_t at = text.find(end);
  return take(text, at == Nowhere ? at : at + end.size());
}

std::string_view takeWord(std::string_view &text) {
  text = trim(text);
  return take(text, std::min(text.find_first_of(Blanks), text.find_first_of("{[(")));
}

/// At the separators outside brackets.
Names split(std::string_view text, char separator) {
  Names parts;
  int depth = 0;
  for (size_t start = 0, at = 0; !text.empty() && at <= text.size(); ++at)
    if (at == text.size() || (text[at] == separator && depth == 0)) {
      parts.push_back(trim(text.substr(start, at - start)));
      start = at + 1;
    } else {
      depth += (text[at] == '{' || text[at] == '[' || text[at] == '(') -
               (text[at] == '}' || text[at] == ']' || text[at] == ')');
    }
  return parts;
}

/// Takes the statements from an opening brace to its match.
std::vector<Statement> takeBlock(std::string_view &text) {
  std::vector<Statement> block;
  for (int depth = 0; (depth > 0 || block.empty()) && !(text = trim(text)).empty();) {
    const size_t word = std::ranges::find_if_not(text, isInName) - text.begin();
    if (text.starts_with("//")) {
      takeThrough(text, "\n");
    } else if (text.starts_with("/*")) {
      takeThrough(text, "*/");
    } else if (text[0] == '{' || text[0] == '}') {
      depth += text[0] == '{' ? 1 : -1;
      block.push_back({std::string(take(text, 1))});
    } else if (text[0] == '.') {
      block.push_back(
          {std::string(takeThrough(text, text.substr(0, word) == ".loc" ? "\n" : ";"))});
    } else if (trim(text.substr(word)).starts_with(':') && !text.substr(word).starts_with("::")) {
      const std::string_view label = text.substr(0, word);
      block.push_back({.text = std::string(takeThrough(text, ":")), .label = label});
    } else {
      block.push_back(instructionOf(takeThrough(text, ";")));
    }
  }
  return block;
}

/// Not with a comment inside, a blank in its predicate, or none after its opcode.
bool isSplitRight(const Statement &instruction) {
  const auto isOdd = [](std::string_view part) { return part.find_first_of("%#") != Nowhere; };
  return instruction.text.find('/') == Nowhere &&
         (instruction.predicate.empty() || namesIn(instruction.predicate).size() == 1) &&
         std::ranges::none_of(instruction.opcode, isOdd);
}

/// All operands before an address are results, as in `tcgen05.ld.red`.
bool hasSecondResult(const Statement &instruction) {
  const Names &operands = instruction.operands;
  const auto address =
      std::ranges::find_if(operands, [](auto each) { return each.starts_with('['); });
  return address != operands.end() && address - operands.begin() > 1;
}

} // namespace

bool Statement::has(std::string_view modifier) const {
  return std::ranges::count(opcode, modifier) != 0;
}

bool Statement::hasAny(const Names &parts) const {
  return std::ranges::find_first_of(opcode, parts) != opcode.end();
}

bool Statement::isFloatingPoint() const {
  constexpr std::string_view Types[] = {"f16", "f16x2", "bf16", "bf16x2", "f32", "f32x2", "f64"};
  return !opcode.empty() && std::ranges::count(Types, opcode.back()) != 0;
}

Names Statement::results() const {
  return operands.empty() || operands[0].starts_with('[') ? Names() : namesIn(operands[0]);
}

Names Statement::inputs() const {
  Names names = namesIn(predicate);
  for (const std::string_view operand : std::span(operands).subspan(!results().empty()))
    std::ranges::copy(namesIn(operand), std::back_inserter(names));
  return names;
}

bool Entry::isOnlyWriter(const Statement &statement) const {
  return statement.predicate.empty() &&
         std::ranges::all_of(statement.results(),
                             [&](std::string_view each) { return writers.at(each) == 1; });
}

bool Entry::isUnderstood() const {
  // A part of a register, such as `%r1.h0`, would count as a register of its own. A modifier after
  // a blank looks the same. Special registers have parts too, but no writers.
  const auto isPart = [](std::string_view name) { return name.find('.') != Nowhere; };
  const auto isPartOfWritten = [&](std::string_view name) {
    return isPart(name) && writers.contains(name.substr(0, name.find('.')));
  };
  return std::ranges::all_of(body, [&](const Statement &each) {
    return each.opcode.empty() || (isSplitRight(each) && !hasSecondResult(each) &&
                                   std::ranges::none_of(each.results(), isPart) &&
                                   std::ranges::none_of(each.inputs(), isPartOfWritten));
  });
}

std::string Entry::print() const {
  std::string text = before + header;
  for (const Statement &statement : body)
    text.append(statement.text).push_back('\n');
  return text + after;
}

std::optional<Entry> parseEntry(std::string_view module, std::string_view name) {
  constexpr std::string_view Start = ".visible .entry ";
  Entry entry = {};
  while (!module.empty()) {
    (entry.body.empty() ? entry.before : entry.after).append(take(module, module.find(Start)));
    const std::string_view header = take(module, module.find('{'));
    std::vector<Statement> body = takeBlock(module);
    if (!body.empty() &&
        trim(header.substr(Start.size(), header.find('(') - Start.size())) == name) {
      entry.header = header;
      entry.body = std::move(body);
    }
  }
  if (entry.body.empty())
    return std::nullopt;
  entry.name = name;
  for (const Statement &statement : entry.body)
    for (const std::string_view result : statement.results())
      ++entry.writers[result];
  return entry;
}

Statement instructionOf(std::string_view text) {
  Statement statement = {std::string(text)};
  text.remove_suffix(text.ends_with(';'));
  if (text.starts_with('@'))
    statement.predicate = takeWord(text);
  statement.opcode = split(takeWord(text), '.');
  statement.operands = split(trim(text), ',');
  return statement;
}

Names namesIn(std::string_view text) {
  Names names;
  while (!text.empty()) {
    const size_t size = std::ranges::find_if_not(text, isInName) - text.begin();
    const std::string_view word = take(text, std::max<size_t>(size, 1));
    if (size != 0 && !isDigit(word[0]))
      names.push_back(word);
  }
  return names;
}

std::optional<uint64_t> integerOf(std::string_view text) {
  const bool isNegative = text.starts_with('-');
  text.remove_prefix(isNegative);
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  // A zero in front means octal.
  if (error != std::errc() || end != text.end() || (text[0] == '0' && text.size() > 1))
    return std::nullopt;
  return isNegative ? -value : value;
}

unsigned widthOf(std::string_view name) {
  const std::string_view kind = name.substr(0, name.find_last_not_of("0123456789") + 1);
  return kind == name ? 0 : kind == "%rs" ? 16 : kind == "%r" ? 32 : kind == "%rd" ? 64 : 0;
}

uint64_t IntegerType::extend(uint64_t value) const {
  const unsigned unused = 64 - width;
  return isSigned ? uint64_t(int64_t(value << unused) >> unused) : value << unused >> unused;
}

std::optional<IntegerType> integerTypeOf(std::string_view modifier) {
  const uint64_t width =
      modifier.find_first_of("bsu") == 0 ? integerOf(modifier.substr(1)).value_or(0) : 0;
  if (width != 8 && width != 16 && width != 32 && width != 64)
    return std::nullopt;
  return IntegerType{unsigned(width), modifier[0] == 's'};
}

std::string moveOfConstant(std::string_view result, uint64_t value) {
  const unsigned width = widthOf(result);
  return "mov.b" + std::to_string(width) + " " + std::string(result) + ", " +
         std::to_string(int64_t(IntegerType{width, true}.extend(value))) + ";";
}

} // namespace dpcxx::runtime::cuda::ptx
