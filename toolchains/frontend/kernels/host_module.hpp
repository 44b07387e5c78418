// The host module names its kernels and shared variables in two stages, because a file-local symbol
// needs the unit's id, which is known only when the device passes are done.
#pragma once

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

/// Fills in the marked handles, and registers the marked variables with the runtime.
void resolveSymbols(llvm::Module &, llvm::StringRef unitId);

} // namespace dpcxx::frontend
