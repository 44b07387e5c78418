// What a command line asks to be told, in place of a build.
#pragma once

#include "driver/options/command_line.hpp"
#include "driver/run/child.hpp"
#include "phases/graph/plan.hpp"

namespace dpcxx {

struct Report {
  std::string standardOutput, log;
  std::vector<Diagnostic> diagnostics;
};

/// For -### and --print-phases.
Report reportOnPlan(CommandLine::Action, const Plan &);
/// For --help, --version, --doctor and Clang's own questions.
Report answerQuestion(const CommandLine &, WorkerFunction);

} // namespace dpcxx
