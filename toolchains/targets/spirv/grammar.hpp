// The binary form of SPIR-V: its sections, its instructions, and which of their words are ids.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringRef.h>

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace dpcxx::spirv {

using Words = std::vector<uint32_t>;

inline constexpr size_t HeaderWords = 5, VersionWord = 1, BoundWord = 3;
inline constexpr llvm::StringLiteral DebugSet = "OpenCL.DebugInfo.100";

// clang-format off
enum class Op : uint32_t {
  Source = 3, SourceExtension = 4, Name = 5, MemberName = 6, String = 7, Line = 8,
  Extension = 10, ExtInstImport = 11, ExtInst = 12, MemoryModel = 14, EntryPoint = 15,
  ExecutionMode = 16, Capability = 17, TypeVoid = 19, TypePipe = 38, Constant = 43,
  SpecConstantOp = 52, Function = 54, FunctionParameter = 55, FunctionEnd = 56,
  FunctionCall = 57, Variable = 59, Decorate = 71, MemberDecorate = 72, Label = 248,
};
/// The instructions of `DebugSet` that line tables need.
enum class DebugOp : uint32_t {
  None = 0, CompilationUnit = 1, TypeFunction = 8, Function = 20, LexicalBlock = 21, Scope = 23,
  InlinedAt = 25, Source = 35,
};
enum Section {
  Capabilities, Extensions, Imports, MemoryModel, EntryPoints, ExecutionModes, Sources, Names,
  Decorations, Globals, FunctionDeclarations, Functions, SectionCount
};
// clang-format on

using Sections = std::array<Words, SectionCount>;

struct Instruction {
  Op op;
  /// All words but the first.
  llvm::MutableArrayRef<uint32_t> operands;
  /// An OpExtInst outside the functions, where only debug information may stand.
  bool isDebugDeclaration = false;
};

Words wordsOf(llvm::StringRef bytes);
llvm::StringRef bytesOf(llvm::ArrayRef<uint32_t>);
Words wordsOfString(llvm::StringRef);
/// The string with which these operands begin.
llvm::StringRef stringAt(llvm::ArrayRef<uint32_t>);

/// The instructions point into the module. There are none if it is damaged.
std::optional<std::vector<Instruction>> decode(Words &module);
Words encode(Op, llvm::ArrayRef<uint32_t> operands);
std::string assemble(llvm::ArrayRef<uint32_t> header, const Sections &);

/// Of an instruction outside the functions.
Section sectionOf(Op);
/// Whether each of its instructions is about the id that is its first operand.
inline bool describesAnId(Section section) { return section == Names || section == Decorations; }

/// Visits an instruction's ids, its result's too. Returns false for one that it does not know.
bool forEachId(const Instruction &, llvm::function_ref<void(uint32_t &)> visit);

} // namespace dpcxx::spirv
