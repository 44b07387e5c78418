// One run of Clang in this process, with its diagnostics as values.
#pragma once

#include "toolchains/frontend/session/diagnostic_recorder.hpp"
#include "toolchains/steps/step.hpp"

#include <clang/Frontend/CompilerInstance.h>
#include <llvm/ADT/STLFunctionalExtras.h>

namespace dpcxx::frontend {

/// Reads `clang -cc1` arguments. Returns null after reporting what is wrong with them.
std::shared_ptr<clang::CompilerInvocation> parseArguments(Step &, llvm::ArrayRef<std::string>);

/// Sets up LLVM's global state as the invocation asks, and runs `work`.
llvm::Error withLlvm(Step &, const clang::CompilerInvocation &,
                     llvm::function_ref<llvm::Error()> work);

class Session {
public:
  explicit Session(const clang::CompilerInvocation &);

  clang::CompilerInstance &compiler() { return instance; }
  DiagnosticRecorder &diagnostics() { return recorder; }

  /// Makes the compiler find `bytes`, which must outlive the session, at `path`.
  void overlayFile(llvm::StringRef path, llvm::StringRef bytes);
  /// Says whether there was no error.
  bool run(clang::FrontendAction &);
  /// `sharers` are the other passes that this run stands for.
  void reportTo(Step &, llvm::ArrayRef<std::string> sharers = {});

private:
  DiagnosticRecorder recorder;
  clang::CompilerInstance instance;
};

} // namespace dpcxx::frontend
