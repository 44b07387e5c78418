#pragma once

#include "toolchains/device/passes/pass_observers.hpp"

#include <llvm/IR/LegacyPassManager.h>
#include <llvm/Passes/PassBuilder.h>

namespace dpcxx {

/// LLVM's pass builder and analyses for one module, for a caller that puts passes together itself.
struct PassRunner {
  PassRunner(const llvm::Module &, llvm::TargetMachine *machine, bool vectorize = false);

  /// Keeps no analysis, so the caller may change the function afterwards.
  void run(llvm::FunctionPassManager &passes, llvm::Function &function) {
    passes.run(function, functionAnalyses);
    functionAnalyses.clear();
  }

  PassObservers observers;
  llvm::PassBuilder builder;
  llvm::LoopAnalysisManager loopAnalyses;
  llvm::FunctionAnalysisManager functionAnalyses;
  llvm::CGSCCAnalysisManager callGraphAnalyses;
  llvm::ModuleAnalysisManager moduleAnalyses;
};

/// As in image_tools.hpp, with a manager that may add or leave out passes.
llvm::Expected<std::string> emitCode(llvm::Module &, llvm::TargetMachine &, llvm::CodeGenFileType,
                                     std::unique_ptr<llvm::legacy::PassManager>);

} // namespace dpcxx
