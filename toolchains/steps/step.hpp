// A step is the work of one in-process node. It runs in a worker process, or from a shell as
//   dpcxx --step NAME [--key=value | --flag | INPUT]... [-- CLANG-ARGUMENTS]
// A process runs one step, so a step may set LLVM's global state. Paths often name files in
// memory (/proc/PID/fd/N): write them in place, and never let one reach an output's contents.
#pragma once

#include "support/diagnostic.hpp"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/MemoryBuffer.h>

#include <memory>
#include <string>
#include <vector>

namespace dpcxx {

class Step {
public:
  Step(llvm::ArrayRef<std::string> arguments, std::vector<Diagnostic> &diagnostics);

  bool has(llvm::StringRef key) const { return !values(key).empty(); }
  /// The last value of `--key=`, or an empty string.
  std::string value(llvm::StringRef key) const;
  std::vector<std::string> values(llvm::StringRef key) const;
  llvm::ArrayRef<std::string> inputs() const { return inputPaths; }
  /// What follows `--`.
  llvm::ArrayRef<std::string> trailing() const { return trailingArguments; }

  /// Reads the step's only input.
  llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> readInput() const;
  /// Writes the file that `--key=` names.
  llvm::Error write(llvm::StringRef key, llvm::StringRef bytes) const;

  /// An error makes the step fail, whatever it returns.
  void report(Diagnostic diagnostic) { diagnostics.push_back(std::move(diagnostic)); }

private:
  std::vector<std::pair<std::string, std::string>> options;
  std::vector<std::string> inputPaths, trailingArguments;
  std::vector<Diagnostic> &diagnostics;
};

/// A step joins dpcxx by defining one of these at namespace scope.
struct StepRegistration {
  StepRegistration(llvm::StringRef name, llvm::Error (*run)(Step &));
};

/// Runs the step that the first argument names, and says whether it succeeded.
bool runStep(llvm::ArrayRef<std::string> arguments, std::vector<Diagnostic> &diagnostics);

} // namespace dpcxx
