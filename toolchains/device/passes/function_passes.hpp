#pragma once

#include <llvm/IR/Function.h>
#include <llvm/Support/Error.h>

namespace llvm {
class TargetMachine;
} // namespace llvm

namespace dpcxx {

/// As `runPasses`, with a pipeline of function passes, for some functions of one module.
llvm::Error runFunctionPasses(llvm::ArrayRef<llvm::Function *>, llvm::TargetMachine *machine,
                              llvm::StringRef pipeline);

} // namespace dpcxx
