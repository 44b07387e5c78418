// Collects the arguments that are Clang's, and notes those that shape the plan.
#pragma once

#include "driver/options/command_line.hpp"

#include <llvm/Option/Arg.h>

namespace dpcxx {

/// Refuses Clang's options for CUDA, HIP and OpenMP devices, which it would ignore in silence here.
llvm::Error checkNotForOtherOffloading(const llvm::opt::Arg &, const std::string &word);

/// Whether Clang's flags, read in order, leave approximate math functions allowed.
bool asksForFastMath(const Arguments &flags);

class ClangOptionReader {
public:
  /// Called as icpx or icx, dpcxx takes their defaults.
  ClangOptionReader(CommandLine &commandLine, llvm::StringRef programName)
      : commandLine(commandLine), request(commandLine.request), programName(programName) {}

  /// `words` are the argument as it was written.
  llvm::Error read(const llvm::opt::Arg &, Arguments words);
  /// Needs `Request::sycl`, which a later argument may set.
  llvm::Error finish(std::vector<Diagnostic> &warnings);

  bool hasLinkerArguments = false, warningsAreErrors = false;

private:
  llvm::Error classify(Input &, std::vector<Diagnostic> &warnings) const;

  CommandLine &commandLine;
  Request &request;
  llvm::StringRef programName;
  std::string language;
  std::optional<size_t> oldStandard;
  /// An argument that -fsycl rules out, and why.
  std::optional<std::pair<std::string, const char *>> incompatibleWithSycl;
  bool choosesOptimization = false;
};

} // namespace dpcxx
