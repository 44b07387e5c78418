// How steps read modules, and what the steps of all code generators have in common.
#pragma once

#include "phases/steps/code_generation.hpp"
#include "toolchains/steps/step.hpp"

#include <llvm/IR/Module.h>

namespace dpcxx {

/// A new context that is never destroyed, and so keeps the modules that are released into it. The
/// process ends with its step, and taking a module apart takes time.
llvm::LLVMContext &lastingContext();

/// Device code is optimised at the link. So a function carries this if its own compile turned
/// -Wpass-failed off.
inline constexpr llvm::StringLiteral NoPassFailedAttribute = "dpcxx-no-pass-failed";

void sendDiagnosticsTo(Step &, llvm::LLVMContext &);

/// Reads bitcode or textual IR, and sends the context's diagnostics to the step.
llvm::Expected<std::unique_ptr<llvm::Module>> loadModule(Step &, llvm::StringRef path,
                                                         llvm::LLVMContext &);

/// Writes to `output` what `generate` makes of the module in `input`.
llvm::Error generateCode(Step &, llvm::StringRef input, const step::CodeGeneration &,
                         llvm::StringRef output,
                         llvm::function_ref<llvm::Expected<std::string>(llvm::Module &)> generate);

} // namespace dpcxx
