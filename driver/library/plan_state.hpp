#pragma once

#include "driver/run/run_plan.hpp"

#include <dpcxx/driver.hpp>

namespace dpcxx {

struct driver::Plan::State {
  Request request;
  /// Empty if the command line could not be planned.
  std::optional<dpcxx::Plan> graph;
  std::vector<driver::Node> nodes;
  std::vector<driver::Diagnostic> diagnostics;
  /// The memory that `Request::unsavedFiles` points to.
  std::vector<std::shared_ptr<Descriptor>> unsavedFiles;
  std::string directory;

  /// Probes and plans `request`.
  void plan(std::vector<dpcxx::Diagnostic> warnings);
  void report(llvm::Error);

  /// Runs the whole graph or, if there are `wanted` files, what they need. `take` gets results.
  RunResult run(const driver::RunOptions &, const std::vector<FileId> &wanted,
                std::function<void(FileId, std::string)> take) const;
};

} // namespace dpcxx
