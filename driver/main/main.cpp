// The dpcxx program: a client of the library, and the worker that the library starts.
#include "driver/main/subcommands.hpp"
#include "driver/main/terminal.hpp"
#include "driver/worker/worker.hpp"

#include <dpcxx/driver.hpp>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/SaveAndRestore.h>
#include <llvm/Support/raw_ostream.h>

#include <cerrno>
#include <csignal>

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

namespace dpcxx::program {

static volatile std::sig_atomic_t receivedSignal = 0;
static std::atomic<bool> isInterrupted = false;

/// Lets a write go on that waits for a reader, such as a pager, so that the build can clean up.
static void abandonBlockedStreams() {
  const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
  dup2(nowhere, STDOUT_FILENO);
  if (pollfd errors = {STDERR_FILENO, POLLOUT, 0}; poll(&errors, 1, 0) == 0)
    dup2(nowhere, STDERR_FILENO);
  close(nowhere);
}

static void cancelOnSignals() {
  const auto cancel = [](int number) {
    receivedSignal = number;
    isInterrupted = true;
    const llvm::SaveAndRestore interruptedCall(errno);
    abandonBlockedStreams();
  };
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT})
    if (std::signal(signal, cancel) == SIG_IGN)
      std::signal(signal, SIG_IGN);
}

static void compile(const std::string &name, const Arguments &arguments, Terminal &terminal) {
  const driver::Plan plan = driver::Plan::create(arguments, {.programName = name});
  if (plan.asksForSarif())
    terminal.useSarif();
  terminal.report(plan.diagnostics());
  if (!plan.isValid())
    return;

  cancelOnSignals();
  plan.run({
      .onProgress = std::bind_front(&Terminal::noteProgress, &terminal),
      .cancel = &isInterrupted,
      .onDiagnostic = [&](const driver::Diagnostic &diagnostic) { terminal.report(diagnostic); },
      .onStandardOutput = std::bind_front(&Terminal::print, &terminal),
      .onLog = std::bind_front(&Terminal::log, &terminal),
      .onTick = std::bind_front(&Terminal::showProgress, &terminal),
      .forkedWorker = runWorker,
  });
  if (!isInterrupted)
    return;
  // Everything is cleaned up by now, and the caller should see the signal as the cause of death.
  terminal.log("dpcxx: interrupted\n");
  std::signal(receivedSignal, SIG_DFL);
  std::raise(receivedSignal);
}

static int run(const Arguments &arguments) {
  const std::string command = arguments.size() > 1 ? arguments[1] : "";
  const auto from = [&](size_t first) {
    return Arguments(arguments.begin() + first, arguments.end());
  };
  if (command == "--worker" && arguments.size() > 2)
    return runWorker(from(3), arguments[2]);
  std::signal(SIGCHLD, SIG_DFL);
  if (command == "--step")
    return runStepFromShell(from(2));
  if (command == "inspect")
    return runStepFromShell(from(1));

  // A file of ours must not take the number of a stream that the caller has closed.
  std::ignore = llvm::sys::Process::FixupStandardFileDescriptors();
  // These become errors like any other, so that temporary files are still removed.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  Terminal terminal;
  if (llvm::sys::path::filename(arguments.front()).starts_with("clang-scan-deps"))
    runModuleScan(from(1), terminal);
  else if (command == "cache")
    runCacheCommand(from(2), terminal);
  else if (command == "compile-commands")
    runCompileCommands(from(2), terminal);
  else if (command == "kernels")
    runKernelsCommand(from(2), terminal);
  else
    compile(arguments.front(), from(1), terminal);
  return terminal.finish();
}

} // namespace dpcxx::program

int main(int argc, char **argv) {
  const int status = dpcxx::program::run({argv, argv + argc});
  llvm::outs().flush();
  // LLVM's static destructors take longer than a small step does.
  _exit(status);
}
