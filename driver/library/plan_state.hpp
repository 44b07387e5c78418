#pragma once

#include "driver/options/command_line.hpp"
#include "driver/run/run_plan.hpp"

#include <dpcxx/driver.hpp>

namespace dpcxx {

struct driver::Plan::State {
  CommandLine commandLine;
  bool isValid = false;
  /// Empty if the command line could not be planned, or asks a question.
  std::optional<dpcxx::Plan> graph;
  std::vector<driver::Node> nodes;
  std::vector<driver::Diagnostic> diagnostics;
  /// The memory that `Request::unsavedFiles` points to.
  std::vector<std::shared_ptr<Descriptor>> unsavedFiles;
  std::string directory;

  /// -w silences the driver's own warnings and those of every step, not only Clang's.
  bool shows(const dpcxx::Diagnostic &diagnostic) const {
    return diagnostic.severity != Severity::Warning || !commandLine.request.suppressesWarnings;
  }
  /// Probes and plans the request.
  void plan(std::vector<dpcxx::Diagnostic> warnings);

  /// Runs the whole graph or, if there are `wanted` files, what they need. `take` gets results.
  RunResult build(const driver::RunOptions &, const std::vector<FileId> &wanted,
                  std::function<void(FileId, std::string)> take) const;
};

} // namespace dpcxx
