#include "driver/library/reports.hpp"

#include "driver/options/option_table.hpp"
#include "driver/probe/clang_driver.hpp"
#include "driver/probe/oneapi_libraries.hpp"
#include "driver/probe/probe.hpp"
#include "driver/run/cache.hpp"
#include "phases/planning/planner.hpp"
#include "phases/planning/target.hpp"
#include "phases/steps/command_writer.hpp"
#include "phases/steps/query_step.hpp"
#include "phases/views/print.hpp"
#include "support/process.hpp"
#include "support/temporary_folder.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>
#include <llvm/TargetParser/Host.h>

namespace dpcxx {

using llvm::formatv;
using Action = CommandLine::Action;

static std::string helpText() {
  std::string text;
  llvm::raw_string_ostream stream(text);
  options::table().printHelp(
      stream,
      "dpcxx [options] file...\n"
      "       dpcxx inspect FILE [--json] [--extract=DIR]   list a file's images and kernels\n"
      "       dpcxx kernels [--json] [options] SOURCE       list a source's kernels and their "
      "needs\n"
      "       dpcxx compile-commands BUILD [--target=T]     write a database for clangd and "
      "clang-tidy\n"
      "       dpcxx cache [show|clear]                      show or clear the cache\n"
      "       dpcxx --step NAME ...                         run one step, as -### prints it",
      "a SYCL compiler driver. It also takes Clang's options for C++.");
  return text;
}

static std::string versionText(const Request &request) {
  // Build tools tell a compiler's family from the words "clang version".
  std::string text =
      formatv("dpcxx {0} (clang version {1})\nLLVM {1}\n", DPCXX_VERSION, LLVM_VERSION_STRING);
  for (const Target *target : request.knownTargets)
    if (const std::string line = target->describeVersion(request); !line.empty())
      text += line + "\n";
  return text + "Target: " + llvm::sys::getDefaultTargetTriple() + "\n";
}

static std::string presence(const std::string &path, const char *remedy) {
  return llvm::sys::fs::exists(path) ? path : path + " is missing; " + remedy;
}

static std::string cacheState() {
  llvm::Expected<Cache> cache = Cache::fromEnvironment();
  if (!cache)
    return llvm::toString(cache.takeError());
  const std::string obstacle = cache->open();
  return obstacle.empty() ? cache->folder : "not used: " + obstacle;
}

static std::string doctorText(const Request &request, const Prefix &prefix) {
  std::string text = versionText(request);
  const auto line = [&](llvm::StringRef subject, const std::string &state) {
    text += formatv("  {0,-22} {1}\n", subject, state);
  };
  constexpr const char *Reinstall = "build or install dpcxx again";

  text += "\nInstallation\n";
  line("SYCL headers", presence(prefix.headers(), Reinstall));
  line("runtime", presence(prefix.libraries() + "/libdpcxx-rt.so", Reinstall));
  line("lld",
       presence(llvmProgramFolder() + "/ld.lld", "links are slower without it (Debian: lld-22)"));
  line("OpenMP",
       presence(llvm::sys::path::parent_path(llvmProgramFolder()).str() + "/lib/libomp.so",
                "-fopenmp needs it (Debian: libomp-22-dev)"));
  line("oneDPL", findOneDpl(prefix).value_or("not found; DPL_ROOT may name its prefix"));
  line("oneMath", findOneMath(prefix).value_or("not found; ONEMATH_ROOT may name its prefix"));
  line("cache", cacheState());

  text += "\nTargets\n";
  for (const Target *target : request.knownTargets) {
    line(target->traits.name,
         presence(deviceLibraryOf(*target, prefix.deviceLibraries()), Reinstall));
    for (const auto &[subject, state] : target->diagnose(request))
      line(subject, state);
  }

  llvm::Expected<std::string> devices = outputOf({prefix.driver() + "-ls"});
  return text + "\nDevices\n" + (devices ? *devices : llvm::toString(devices.takeError()) + "\n");
}

/// Clang's driver prints its answer, so a worker asks it.
static Report askClang(const Request &request, WorkerFunction worker, const Prefix &prefix) {
  const step::Query query{clangInvocation(clangFlags(request, Sides::HostOnly))};
  auto child = Child::step(commandOf(query).resolve({}), worker, prefix.driver());
  if (!child)
    return {.diagnostics = {{.message = llvm::toString(child.takeError())}}};
  Child::Ending ending = (*child)->reap();
  if (!ending.exit.succeeded() && ending.diagnostics.empty())
    ending.diagnostics = {{.message = "Clang's driver " + ending.exit.describe()}};
  return {std::move(ending.output), std::move(ending.errors), std::move(ending.diagnostics)};
}

Report answerQuestion(const CommandLine &commandLine, WorkerFunction worker) {
  switch (commandLine.action) {
  case Action::Help:
    return {.standardOutput = helpText()};
  case Action::Version:
    return {.standardOutput = versionText(commandLine.request)};
  case Action::Doctor:
    return {.standardOutput = doctorText(commandLine.request, Prefix::find())};
  default:
    return askClang(commandLine.request, worker, Prefix::find());
  }
}

Report reportOnPlan(Action action, const Plan &plan) {
  llvm::SmallString<128> name;
  llvm::sys::fs::createUniquePath("/dpcxx-%%%%%%%%-", name, false);
  const std::string intermediatePrefix = TemporaryFolder::parent() + name.c_str();
  Report report;
  // Clang prints its two views on standard error.
  llvm::raw_string_ostream output(report.standardOutput), log(report.log);
  if (action == Action::PrintTree)
    printPhaseTree(plan, log);
  else if (action == Action::PrintJson)
    printPhaseJson(plan, intermediatePrefix, output);
  else if (action == Action::PrintDot)
    printPhaseDot(plan, output);
  else
    for (const Node &node : plan.nodes)
      if (node.command.runs != Command::Runs::Nothing)
        log << quoteForShell(shellCommandOf(plan, node, intermediatePrefix)) << '\n';
  return report;
}

} // namespace dpcxx
