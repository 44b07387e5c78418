// The two ways from legalised IR to SPIR-V, and the way back.
#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>
#include <llvm/Target/TargetMachine.h>

namespace dpcxx::spirv {

/// LLVM's back end, which also gives the optimiser its costs and address spaces.
llvm::Expected<std::unique_ptr<llvm::TargetMachine>> createMachine();

llvm::Expected<std::string> emitWithBackEnd(llvm::Module &, llvm::TargetMachine &);

/// Runs SPIRV-LLVM-Translator's `llvm-spirv` on the input, and returns its output.
llvm::Expected<std::string> runTranslator(llvm::StringRef program,
                                          llvm::ArrayRef<std::string> arguments,
                                          llvm::StringRef input);

llvm::Expected<std::string> emitWithTranslator(llvm::Module &, llvm::StringRef program,
                                               llvm::ArrayRef<std::string> userArguments);

} // namespace dpcxx::spirv
