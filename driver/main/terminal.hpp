// What the dpcxx program prints.
#pragma once

#include <dpcxx/driver.hpp>
#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <chrono>
#include <map>

namespace dpcxx::program {

class Terminal {
public:
  /// Holds diagnostics back, for `finish` to print as one SARIF document.
  void useSarif() { sarif = true; }

  void report(llvm::ArrayRef<driver::Diagnostic>);
  void fail(const std::string &message);
  void log(llvm::StringRef);
  void print(llvm::StringRef standardOutput);

  void noteProgress(const driver::Node &, driver::RunOptions::Progress);
  /// On a terminal, names the oldest running node once it has taken seconds.
  void showProgress();

  /// Returns the exit status, which is 1 if there was an error or output was lost.
  int finish();

private:
  using Clock = std::chrono::steady_clock;

  void clearProgress();

  bool sarif = false, failed = false;
  std::vector<driver::Diagnostic> held;
  /// The start and the description of each running node.
  std::map<size_t, std::pair<Clock::time_point, std::string>> running;
  std::string progress;
};

} // namespace dpcxx::program
