// As much of PTX's syntax as it takes to edit one kernel.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace dpcxx::runtime::cuda::ptx {

using Names = std::vector<std::string_view>;

/// An instruction, a label, a directive or a brace. The views are of the module's text.
struct Statement {
  /// What is printed. Edits change only this, so the other members describe the original.
  std::string text;
  std::string_view label = {}, predicate = {};
  /// The parts of the opcode, such as "ld", "param" and "b32". Empty unless it is an instruction.
  Names opcode = {};
  Names operands = {};

  bool is(std::string_view operation) const { return !opcode.empty() && opcode[0] == operation; }
  bool has(std::string_view modifier) const;
  bool hasAny(const Names &parts) const;
  /// Whether it reads floating-point numbers.
  bool isFloatingPoint() const;
  /// The registers that it may write, and those that it reads, among other names.
  Names results() const;
  Names inputs() const;
};

struct Entry {
  std::string_view name;
  /// The module around the kernel, less its other kernels.
  std::string before, after;
  /// The parameters and the directives that follow them.
  std::string header;
  std::vector<Statement> body;
  /// How many statements may write each register.
  std::unordered_map<std::string_view, unsigned> writers;

  /// Whether the statement's results hold what it wrote wherever they hold anything.
  bool isOnlyWriter(const Statement &) const;
  /// Whether the statements show each branch, and each register that is read or written, as they do
  /// for all that LLVM prints. Inline assembly has more ways to say things.
  bool isUnderstood() const;
  std::string print() const;
};

/// Nothing if the module has no such kernel. The result refers to both arguments.
std::optional<Entry> parseEntry(std::string_view module, std::string_view name);

/// Of its text, which the result refers to.
Statement instructionOf(std::string_view);

/// The registers, variables and labels in an operand.
Names namesIn(std::string_view);

/// Modulo 2^64. Nothing for any text but a decimal number.
std::optional<uint64_t> integerOf(std::string_view);

/// Of a register that LLVM has named; 0 for any other.
unsigned widthOf(std::string_view name);

struct IntegerType {
  unsigned width;
  bool isSigned;

  /// Extends the type's bits of a value.
  uint64_t extend(uint64_t) const;
};
/// Of a modifier such as "s32" or "b8".
std::optional<IntegerType> integerTypeOf(std::string_view);

/// The instruction that sets a register, which must have a `widthOf`, to the low bits of a value.
std::string moveOfConstant(std::string_view result, uint64_t value);

} // namespace dpcxx::runtime::cuda::ptx
