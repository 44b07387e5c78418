#include "driver/main/terminal.hpp"

#include "phases/files.hpp"
#include "phases/print.hpp"
#include "phases/sarif.hpp"

#include <llvm/Support/Process.h>

namespace dpcxx {

constexpr std::chrono::seconds ProgressDelay(2);

void Terminal::clearProgress() {
  if (!std::exchange(progress, "").empty())
    llvm::errs() << "\r\033[K";
}

void Terminal::log(llvm::StringRef text) {
  clearProgress();
  llvm::errs() << text;
}

void Terminal::print(llvm::StringRef standardOutput) {
  clearProgress();
  report(writeFile("-", standardOutput));
}

void Terminal::report(const Diagnostic &diagnostic) {
  failed |= diagnostic.severity == Severity::Error;
  if (sarif)
    held.push_back(diagnostic);
  else
    log(render(diagnostic));
}

void Terminal::report(llvm::Error errors) {
  llvm::handleAllErrors(std::move(errors), [&](const llvm::ErrorInfoBase &error) {
    report(Diagnostic{.message = error.message()});
  });
}

void Terminal::nodeStarted(NodeId id) { started[id] = std::chrono::steady_clock::now(); }

void Terminal::showProgress(const Plan &plan) {
  // Under make, several compilers share the terminal and would overwrite each other's line.
  static const bool ownsTerminal = llvm::sys::Process::StandardErrIsDisplayed() &&
                                   !llvm::sys::Process::GetEnv("MAKELEVEL") &&
                                   llvm::sys::Process::GetEnv("TERM") != "dumb";
  if (!ownsTerminal)
    return;
  const auto oldest = llvm::min_element(started, llvm::less_second());
  const auto elapsed = oldest == started.end()
                           ? std::chrono::seconds(0)
                           : std::chrono::duration_cast<std::chrono::seconds>(
                                 std::chrono::steady_clock::now() - oldest->second);
  if (elapsed < ProgressDelay)
    return clearProgress();
  const std::string line =
      "dpcxx: " + describe(plan, oldest->first) + ", " + std::to_string(elapsed.count()) + " s";
  if (line != progress) {
    log(line);
    progress = line;
  }
}

int Terminal::finish() {
  log(sarif ? renderSarif(held) : "");
  // Nothing can be said about a standard error that cannot be written.
  llvm::errs().clear_error();
  return failed ? 1 : 0;
}

} // namespace dpcxx
