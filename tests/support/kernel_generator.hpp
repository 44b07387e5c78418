// Writes random kernels without undefined behaviour, for tests/support/generated_harness.hpp.
#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <vector>

namespace dpcxx::test {

class KernelGenerator {
public:
  /// A kernel depends on nothing but its seed, so a failure can be repeated alone.
  explicit KernelGenerator(uint64_t seed) : seed(seed), random(seed) {}

  std::string name() const { return "Kernel" + std::to_string(seed); }

  std::string definition() {
    std::string text = "struct " + name() + " {\n";
    text += fill("static constexpr int seed = " + std::to_string(seed) + ", shape = #3;\n");
    for (; helpers < 2; ++helpers)
      text += fill(
          pick({"", "[[gnu::noinline]] "}) + "static Pair helper" + std::to_string(helpers) +
              "(State &s, const Input &in, Pair p, const u32 *from) {\n"
              "s.u32_ ^= from[p.small % 8];\n{S}\nreturn {{u8}, p.real, {i64} ^ p.large};\n}\n",
          2);
    for (const std::string phase : {"first", "second"})
      text += "static void " + phase +
              fill("(State &s, const Input &in) {\n{S}\n{S}\n{S}\n{S}\n}\n", 3);
    return text + "};\n";
  }

private:
  using Choices = std::vector<std::string>;

  // Not a distribution of the standard library, whose results differ between versions.
  std::string pick(const Choices &choices) { return choices[random() % choices.size()]; }

  std::string integerType() {
    return pick({"u8", "i8", "u16", "i16", "u32", "i32", "u32", "i32", "u64", "i64", "u64", "u128",
                 "i128"});
  }

  /// Replaces `#N` by a digit below N, `{S}` by a statement, `{B}` by a condition, `{P}` by a
  /// pointer, `{I}` and `{F}` by any integer or real, and `{type}` by an expression of that type.
  std::string fill(const std::string &pattern, int depth = 0) {
    std::string text;
    for (size_t at = 0; at < pattern.size(); ++at) {
      const size_t end = pattern.find_first_not_of("SBPIFiuf1234568", at + 1);
      if (pattern[at] == '#') {
        text += std::to_string(random() % (pattern[++at] - '0'));
      } else if (pattern[at] == '{' && end > at + 1 && end != std::string::npos &&
                 pattern[end] == '}') {
        text += generate(pattern.substr(at + 1, end - at - 1), depth - 1);
        at = end;
      } else {
        text += pattern[at];
      }
    }
    return text;
  }

  std::string generate(const std::string &kind, int depth) {
    if (kind == "S")
      return statement(depth);
    if (kind == "B")
      return condition(depth);
    if (kind == "P")
      return fill(pick({"s.words", "in.data", "in.words", "Table", "Rows[s.u8_ % 2]",
                        "(s.u32_ & 4 ? s.words : in.data)", "(s.i8_ < 0 ? Table : s.words)"}));
    const std::string type = kind == "I"   ? integerType()
                             : kind == "F" ? pick({"f32", "f64"})
                                           : kind;
    return type + "(" + fill(withType(type[0] == 'f' ? real(depth) : integer(depth), type), depth) +
           ")";
  }

  static std::string withType(std::string pattern, const std::string &type) {
    for (size_t at = 0; (at = pattern.find('@', at)) != std::string::npos;)
      pattern.replace(at, 1, type);
    return pattern;
  }

  std::string integer(int depth) {
    if (depth <= 0 || random() % 5 == 0)
      return pick({"s.@_", "s.@_", "s." + integerType() + "_", "s.words[#8]", "s.words[s.u8_ % 8]",
                   "s.bits.narrow", "s.bits.wide", "s.pairs[s.u16_ % 3].large", "in.pair.small",
                   "{P}[s.u32_ % 8]", "s.flag", "#9", "-#9",
                   std::to_string(random() >> random() % 64) + "u"});
    return pick({"wrap({@}) + wrap({@})",
                 "wrap({@}) - wrap({@})",
                 "wrap({@}) * wrap({@})",
                 "{@} & {@}",
                 "{@} | {@}",
                 "{@} ^ {@}",
                 "~{@}",
                 "divide({@}, {@})",
                 "modulo({@}, {@})",
                 "{@} / 1#9",
                 "wrap({@}) << ({u8} % (8 * sizeof(@)))",
                 "{@} >> ({u8} % (8 * sizeof(@)))",
                 "{@} >> #8",
                 "rotate({@}, {u8})",
                 "{I}",
                 "{I}",
                 "{B}",
                 "{B} ? {@} : {@}",
                 "std::min({@}, {@})",
                 "std::max({@}, {@})",
                 "magnitude({@})",
                 "checkedAdd({@}, {@})",
                 "checkedSubtract({@}, {@})",
                 "checkedMultiply({@}, {@})",
                 "saturatingAdd({@}, {@})",
                 "order({@}, {@})",
                 "countBits({@})",
                 "__builtin_bswap64({u64})",
                 "__builtin_bitreverse16({u16})",
                 "i32({F})",
                 "i128({F} * 0x1p50f)",
                 "__builtin_bit_cast(u32, {f32})",
                 "oddWidth<2#9>({u64}, {u64})",
                 "oddWidth<7#9>({u64}, {u64})",
                 "shuffleBytes({u64}, {u8})"});
  }

  std::string real(int depth) {
    if (depth <= 0 || random() % 5 == 0)
      return pick(
          {"s.f32_", "s.f64_", "s.pairs[s.u8_ % 3].real", "in.pair.real", "#9.#9#9", "-#9.5"});
    return pick({"tame({@} + {@})", "tame({@} - {@})", "tame({@} * {@})", "tame({@} / {@})", "-{@}",
                 "{F}", "@({I}) * @(0x1p-110)", "@({i16})", "{B} ? {@} : {@}", "std::fabs({@})",
                 "std::floor({@})", "std::copysign({@}, {@})", "tame(std::sqrt(std::fabs({@})))",
                 "tame(std::fma({@}, {@}, {@}))", "takeApart({@})",
                 "__builtin_elementwise_maximum({@}, {@})",
                 "__builtin_elementwise_minimum({@}, {@})", "tame(std::fmod({@}, @(3.25)))"});
  }

  std::string condition(int depth) {
    const std::string comparison = pick({" < ", " <= ", " == ", " != ", " > ", " >= "});
    if (depth > 0 && random() % 3 == 0)
      return fill(
          pick({"({B} && {B})", "({B} || {B})", "({B} != {B})", "!{B}",
                "({F}" + comparison + "{F})", "std::isnormal({F})", "std::signbit({F})",
                "__builtin_isfpclass({F} / {f32}, " + std::to_string(random() % 256 * 4) + ")"}),
          depth);
    return fill(withType("({@}" + comparison + "{@})", integerType()), depth);
  }

  std::string statement(int depth) {
    constexpr int ExpressionDepth = 3;
    if (depth > 0 && random() % 2 == 0)
      return fill(
          pick({"if ({B}) {\n{S}\n{S}\n}", "if ({B}) {\n{S}\n} else {\n{S}\n}",
                "for (u32 i = 0, n = {u32} % 7; i < n; ++i) {\ns.words[i] += i;\n{S}\n}",
                "for (int i = 0; i < 1#9; ++i) {\nif ({B}) continue;\n{S}\nif ({B}) break;\n}",
                ("switch ({u32} % 4) {\ncase 0: {S} break;\ncase 1: {S} [[fallthrough]];\ncase 3: "
                 "{S}\n}")}),
          depth);
    if (helpers != 0 && random() % 6 == 0)
      return fill("s.pairs[#3] = helper" + std::to_string(random() % helpers) +
                  "(s, in, s.pairs[s.u8_ % 3], {P});");
    return fill(withType(pick({"s.@_ = {@};", "s.@_ ^= {@};", "s.@_ ^= {@};", "s.f32_ = {f32};",
                               "s.f64_ = {f64};", "s.flag = {B};", "s.words[{u8} % 8] = {u32};",
                               "s.bits.narrow = {i8};", "s.bits.wide ^= {u64};",
                               "s.pairs[{u8} % 3] = s.flag ? in.pair : s.pairs[#3];",
                               "s.u64_ += sumBelow({u8});",
                               "std::memmove(s.words + #4, {P} + #4, {u8} % 17);",
                               "std::memset(s.words + #4, {u8}, {u8} % 17);",
                               "std::swap(s.pairs[#3], s.pairs[s.u32_ % 3]);"}),
                         integerType()),
                ExpressionDepth + 1);
  }

  uint64_t seed;
  std::mt19937_64 random;
  unsigned helpers = 0;
};

} // namespace dpcxx::test
