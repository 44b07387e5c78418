#pragma once

#include "driver/run/child.hpp"
#include "phases/execute/executor.hpp"
#include "phases/planning/request.hpp"

namespace dpcxx {

struct RunOptions {
  Observer observer;
  /// See `Child::step`.
  WorkerFunction worker = nullptr;
  /// If set, gets each result, and no output file is written.
  std::function<void(FileId, std::string)> takeResult;
  /// Gets what -v and -ftime-report print.
  std::function<void(llvm::StringRef)> log = [](llvm::StringRef) {};
};

/// Executes a plan. Its outputs appear only if all of it succeeds.
Verdict runPlan(const Request &, const Plan &, const RunOptions &);

} // namespace dpcxx
