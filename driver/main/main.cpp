#include "driver/main/compile_commands.hpp"
#include "driver/main/kernel_listing.hpp"
#include "driver/main/reports.hpp"
#include "driver/main/terminal.hpp"
#include "driver/main/worker.hpp"
#include "driver/options/command_line.hpp"
#include "driver/probe/clang_driver.hpp"
#include "driver/run/run_plan.hpp"
#include "phases/planner.hpp"
#include "phases/print.hpp"

#include <llvm/Support/FileSystem.h>

#include <csignal>

#include <unistd.h>

namespace dpcxx {

using Action = CommandLine::Action;

static volatile std::sig_atomic_t receivedSignal = 0;

static void printPlan(Action action, const Plan &plan, Terminal &terminal) {
  llvm::SmallString<128> intermediatePrefix;
  llvm::sys::fs::createUniquePath("dpcxx-%%%%%%%%-", intermediatePrefix, true);
  std::string text;
  llvm::raw_string_ostream stream(text);
  if (action == Action::PrintTree)
    printPhaseTree(plan, stream);
  else if (action == Action::PrintJson)
    printPhaseJson(plan, intermediatePrefix, stream);
  else if (action == Action::PrintDot)
    printPhaseDot(plan, stream);
  else
    for (const Node &node : plan.nodes)
      if (node.command.runs != Command::Runs::Nothing)
        stream << quoteForShell(shellCommandOf(plan, node, intermediatePrefix)) << '\n';
  // Clang prints its two views on standard error.
  action == Action::PrintJson || action == Action::PrintDot ? terminal.print(text)
                                                            : terminal.log(text);
}

static void build(const Request &request, const Plan &plan, Terminal &terminal) {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP})
    if (std::signal(signal, [](int number) { receivedSignal = number; }) == SIG_IGN)
      std::signal(signal, SIG_IGN);
  const Observer observer{
      .onDiagnostic = [&](const Diagnostic &diagnostic) { terminal.report(diagnostic); },
      .onStandardOutput = [&](llvm::StringRef text) { terminal.print(text); },
      .onNodeStarted = [&](NodeId id) { terminal.nodeStarted(id); },
      .onNodeFinished = [&](NodeId id, bool) { terminal.nodeFinished(id); },
      .isCancelled =
          [&] {
            terminal.showProgress(plan);
            return receivedSignal != 0;
          },
  };
  const Verdict verdict =
      runPlan(request, plan,
              {observer, runWorker, nullptr, [&](llvm::StringRef text) { terminal.log(text); }});
  if (verdict != Verdict::Cancelled)
    return;
  // Everything is cleaned up by now, and the caller should see the signal as the cause of death.
  terminal.log("dpcxx: interrupted\n");
  std::signal(receivedSignal, SIG_DFL);
  std::raise(receivedSignal);
}

static llvm::Error compile(const Arguments &arguments, Terminal &terminal) {
  std::vector<Diagnostic> warnings;
  llvm::Expected<CommandLine> commandLine = parseCommandLine(arguments, warnings);
  if (!commandLine)
    return commandLine.takeError();
  const auto &[action, sarif, request] = *commandLine;
  const Prefix prefix = Prefix::find();
  if (sarif)
    terminal.useSarif();
  if (action == Action::Query)
    return answerClangQuery(clangFlags(request, Sides::HostOnly));
  if (action >= Action::Help) {
    terminal.print(action == Action::Help      ? helpText()
                   : action == Action::Version ? versionText(request)
                                               : doctorText(request, prefix));
    return llvm::Error::success();
  }

  llvm::Expected<Installation> installation = probe(request, prefix, warnings);
  for (const Diagnostic &warning : warnings)
    terminal.report(warning);
  if (!installation)
    return installation.takeError();
  llvm::Expected<Plan> graph = plan(request, *installation);
  if (!graph)
    return graph.takeError();
  action == Action::Build ? build(request, *graph, terminal) : printPlan(action, *graph, terminal);
  return llvm::Error::success();
}

static int run(const Arguments &arguments) {
  const std::string command = arguments.size() > 1 ? arguments[1] : "";
  const auto from = [&](size_t first) {
    return Arguments(arguments.begin() + first, arguments.end());
  };
  if (command == "--worker" && arguments.size() > 2)
    return runWorker(from(3), arguments[2]);
  if (command == "--step")
    return runStepFromShell(from(2));
  if (command == "inspect")
    return runStepFromShell(from(1));

  // A closed pipe becomes an error like any other, so that temporary files are still removed.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGCHLD, SIG_DFL);
  Terminal terminal;
  const auto print = [&](llvm::Expected<std::string> text) {
    text ? terminal.print(*text) : terminal.report(text.takeError());
  };
  if (command == "cache")
    print(runCacheCommand(from(2)));
  else if (command == "compile-commands")
    print(runCompileCommands(from(2), Prefix::find()));
  else if (command == "kernels")
    print(runKernelsCommand(from(2)));
  else
    terminal.report(compile(arguments, terminal));
  return terminal.finish();
}

} // namespace dpcxx

int main(int argc, char **argv) {
  const int status = dpcxx::run({argv, argv + argc});
  llvm::outs().flush();
  // LLVM's static destructors take longer than a small step does.
  _exit(status);
}
