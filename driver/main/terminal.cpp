#include "driver/main/terminal.hpp"

#include <dpcxx/tools.hpp>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/raw_ostream.h>

namespace dpcxx::program {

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
  llvm::outs() << standardOutput;
  llvm::outs().flush();
  if (const std::error_code error = llvm::outs().error()) {
    llvm::outs().clear_error();
    fail("cannot write to standard output: " + error.message());
  }
}

void Terminal::report(llvm::ArrayRef<driver::Diagnostic> diagnostics) {
  for (const driver::Diagnostic &diagnostic : diagnostics) {
    failed |= diagnostic.severity == driver::Diagnostic::Severity::Error;
    sarif ? held.push_back(diagnostic) : log(diagnostic.text);
  }
}

void Terminal::fail(const std::string &message) {
  report(driver::Diagnostic{.message = message, .text = "dpcxx: error: " + message + "\n"});
}

void Terminal::noteProgress(const driver::Node &node, driver::RunOptions::Progress step) {
  if (step == driver::RunOptions::Progress::Started)
    running[node.id] = {Clock::now(), node.description};
  else
    running.erase(node.id);
}

void Terminal::showProgress() {
  // Under make, several compilers share the terminal and would overwrite each other's line.
  static const bool ownsTerminal = llvm::sys::Process::StandardErrIsDisplayed() &&
                                   !llvm::sys::Process::GetEnv("MAKELEVEL") &&
                                   llvm::sys::Process::GetEnv("TERM") != "dumb";
  if (!ownsTerminal || running.empty())
    return clearProgress();
  const auto &[start, description] = llvm::min_element(running, llvm::less_second())->second;
  const auto elapsed = std::chrono::duration_cast<std::chrono::seconds>(Clock::now() - start);
  if (elapsed < ProgressDelay)
    return clearProgress();
  const std::string line = "dpcxx: " + description + ", " + std::to_string(elapsed.count()) + " s";
  if (line != progress) {
    log(line);
    progress = line;
  }
}

int Terminal::finish() {
  log(sarif ? driver::toSarif(held) : "");
  // Nothing can be said about a standard error that cannot be written.
  llvm::errs().clear_error();
  return failed ? 1 : 0;
}

} // namespace dpcxx::program
