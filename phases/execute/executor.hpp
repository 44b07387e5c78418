// Runs a plan's nodes as they become ready. It knows nothing of SYCL, files or processes.
#pragma once

#include "phases/graph/plan.hpp"
#include "support/diagnostic.hpp"

#include <llvm/Support/Error.h>

#include <compare>
#include <functional>

namespace dpcxx {

/// One run of a node's command. A per-image node has one for each image.
struct Task {
  NodeId node = 0;
  size_t image = 0;
  auto operator<=>(const Task &) const = default;
};

struct Outcome {
  Task task;
  bool succeeded = false;
  std::vector<Diagnostic> diagnostics;
  std::string standardOutput;
};

class Runner {
public:
  virtual ~Runner() = default;
  /// Called once a node's inputs exist. Returns how many tasks it has, which may be none.
  virtual llvm::Expected<size_t> prepare(NodeId) = 0;
  /// Returns false if the task has to wait for a job slot, which it never must while none runs.
  virtual bool tryStart(Task) = 0;
  /// The next task to end, or nothing after a short while.
  virtual std::optional<Outcome> wait() = 0;
  /// Stops a started task at once. `wait` does not report it.
  virtual void cancel(Task) = 0;
  /// Called when all of a node's tasks have succeeded.
  virtual llvm::Error complete(NodeId) = 0;
};

struct Observer {
  /// Gets each diagnostic once, in an order that does not depend on timing.
  std::function<void(const Diagnostic &)> onDiagnostic = [](const Diagnostic &) {};
  std::function<void(llvm::StringRef)> onStandardOutput = [](llvm::StringRef) {};
  std::function<void(NodeId)> onNodeStarted = [](NodeId) {};
  std::function<void(NodeId, bool succeeded)> onNodeFinished = [](NodeId, bool) {};
  /// Asked several times a second.
  std::function<bool()> isCancelled = [] { return false; };
};

enum class Verdict { Succeeded, Failed, Cancelled };

/// A failure cancels all later groups. Its own and earlier groups finish what they can, so that
/// the diagnostics are the same for any number of jobs.
Verdict execute(const Plan &, Runner &, const Observer &);

} // namespace dpcxx
