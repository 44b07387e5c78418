#pragma once

#include "support/arguments.hpp"
#include "support/descriptor.hpp"
#include "support/diagnostic.hpp"
#include "support/process.hpp"

#include <memory>
#include <optional>

namespace dpcxx {

/// Runs a step, writes its diagnostics to `reportPath`, and returns the exit status.
using WorkerFunction = int (*)(const Arguments &step, const std::string &reportPath);

/// A worker or an outside program, with its output captured. Destroying it kills the process.
class Child {
public:
  static llvm::Expected<std::unique_ptr<Child>> program(const Arguments &command);
  /// Forks and calls `worker` if there is one, which only a single-threaded process may do.
  /// Otherwise starts `driver` anew.
  static llvm::Expected<std::unique_ptr<Child>> step(const Arguments &step, WorkerFunction worker,
                                                     const std::string &driver);

  /// Becomes readable when the process ends.
  int endDescriptor() const { return lifeline.get(); }

  /// Needed as well, since a daemon that the process leaves behind keeps that descriptor waiting.
  bool hasEnded() const { return process->hasEnded(); }

  struct Ending {
    ProcessExit exit;
    std::vector<Diagnostic> diagnostics;
    std::string output, errors;
  };
  Ending reap();

private:
  static llvm::Expected<std::unique_ptr<Child>>
  create(llvm::function_ref<llvm::Expected<Process>(ChildDescriptors, const std::string &report)>
             start);

  Descriptor lifeline, output, errors, report;
  std::optional<Process> process;
};

} // namespace dpcxx
