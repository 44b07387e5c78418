#pragma once

#include "phases/planning/request.hpp"
#include "support/diagnostic.hpp"

#include <llvm/Support/Error.h>

namespace dpcxx {

struct CommandLine {
  enum class Action {
    Build,
    PrintCommands,
    PrintTree,
    PrintJson,
    PrintDot,
    Help,
    Version,
    Doctor,
    /// A question that Clang's driver answers, such as -print-search-dirs.
    Query,
  };
  Action action = Action::Build;
  bool sarif = false;
  Request request;

  /// A question needs no plan.
  bool isQuestion() const { return action >= Action::Help; }
};

/// `arguments` starts with the name that dpcxx was called by: as `icpx` it optimises by default.
llvm::Expected<CommandLine> parseCommandLine(const Arguments &arguments,
                                             llvm::ArrayRef<const Target *> knownTargets,
                                             std::vector<Diagnostic> &warnings);

/// The user's flags for one side, without inputs.
Arguments clangFlags(const Request &, Sides);

} // namespace dpcxx
