// What the dpcxx command prints while it builds.
#pragma once

#include "phases/diagnostic.hpp"
#include "phases/plan.hpp"

#include <llvm/Support/Error.h>

#include <chrono>
#include <map>

namespace dpcxx {

class Terminal {
public:
  /// Holds diagnostics back, for `finish` to print as one SARIF document.
  void useSarif() { sarif = true; }

  void report(const Diagnostic &);
  void report(llvm::Error);
  void log(llvm::StringRef);
  void print(llvm::StringRef standardOutput);

  void nodeStarted(NodeId);
  void nodeFinished(NodeId id) { started.erase(id); }
  /// On a terminal, names the oldest running node once it has taken seconds.
  void showProgress(const Plan &);

  /// Returns the exit status, which is 1 if there was an error or output was lost.
  int finish();

private:
  void clearProgress();

  bool sarif = false, failed = false;
  std::vector<Diagnostic> held;
  std::map<NodeId, std::chrono::steady_clock::time_point> started;
  std::string progress;
};

} // namespace dpcxx
