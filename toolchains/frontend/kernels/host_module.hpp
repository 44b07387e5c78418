// The host module names its kernels and shared variables in two stages, because a file-local symbol
// needs the unit's id, which is known only when the device passes are done.
#pragma once

#include "toolchains/frontend/kernels/kernel_table.hpp"
#include "toolchains/frontend/kernels/kernels.hpp"

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/IR/Module.h>

namespace clang {
class CodeGenerator;
} // namespace clang

namespace dpcxx::frontend {

/// Completes the module through `finish`, and marks its kernel handles and shared variables.
/// Returns the kernels that the generated code submits.
std::vector<Kernel> generateHostModule(clang::ASTContext &, clang::CodeGenerator &,
                                       const OffloadedCode &, llvm::function_ref<bool()> finish);

/// Differs between the files of one program, and survives most edits.
std::string fingerprintOf(const llvm::Module &, llvm::StringRef bitcode);

/// Leaves only indices in the marks. A symbol changes with its line, and the module need not.
std::vector<KernelTable::Symbol> takeSymbols(llvm::Module &);

/// The symbols as the program holds them: each ends in a zero byte.
struct SymbolText {
  SymbolText(llvm::ArrayRef<KernelTable::Symbol>, llvm::StringRef unitId);

  std::string bytes;
  std::vector<uint64_t> offsets;
};

/// Points the marked handles into the text, and registers the marked variables with the runtime.
/// Returns the variable that holds the text, or null if there is no symbol.
llvm::GlobalVariable *resolveSymbols(llvm::Module &, const SymbolText &);

} // namespace dpcxx::frontend
