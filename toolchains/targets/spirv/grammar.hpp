// Which words of a SPIR-V instruction are ids, from the specification's grammar.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLFunctionalExtras.h>

#include <cstdint>

namespace dpcxx::spirv {

// clang-format off
enum class Op : uint32_t {
  Undef = 1, Source = 3, SourceExtension = 4, Name = 5, Extension = 10, ExtInstImport = 11,
  ExtInst = 12, MemoryModel = 14, EntryPoint = 15, ExecutionMode = 16, Capability = 17,
  TypeVoid = 19, TypePipe = 38, ConstantNull = 46, SpecConstantOp = 52, Function = 54,
  FunctionEnd = 56, Variable = 59, Decorate = 71, MemberDecorate = 72, Label = 248,
};
// clang-format on

/// Visits the ids among the words that follow an instruction's first, its result's too. Returns
/// false for an instruction that it does not know.
bool forEachId(Op, llvm::MutableArrayRef<uint32_t> operands,
               llvm::function_ref<void(uint32_t &)> visit);

} // namespace dpcxx::spirv
