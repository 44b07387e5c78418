#include "driver/main/subcommands.hpp"

#include "support/json_text.hpp"
#include "support/process.hpp"

#include <dpcxx/tools.hpp>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>

namespace dpcxx::program {

static llvm::json::Value toJson(const driver::Kernel &kernel) {
  llvm::json::Object object{{"name", jsonText(kernel.name)},
                            {"symbol", kernel.symbol},
                            {"target", kernel.target},
                            {"architecture", kernel.architecture},
                            {"file", jsonText(kernel.position.file)},
                            {"line", kernel.position.line},
                            {"column", kernel.position.column},
                            {"aspects", kernel.requiredAspects}};
  if (const auto &used = kernel.resources)
    object["resources"] = llvm::json::Object{{"registers", used->registers},
                                             {"sharedBytes", used->sharedBytes},
                                             {"stackBytes", used->stackBytes},
                                             {"spillStoreBytes", used->spillStoreBytes},
                                             {"spillLoadBytes", used->spillLoadBytes}};
  return object;
}

static std::string toTable(const std::vector<driver::Kernel> &kernels) {
  constexpr const char *Row = "{0,-11} {1,9} {2,7} {3,7}  {4,-12} {5}\n";
  std::string text =
      llvm::formatv(Row, "target", "registers", "shared", "spills", "needs", "kernel");
  for (const driver::Kernel &kernel : kernels) {
    const driver::Kernel::Resources used = kernel.resources.value_or(driver::Kernel::Resources());
    const auto cell = [&](unsigned value) {
      return kernel.resources ? std::to_string(value) : "-";
    };
    text += llvm::formatv(Row, kernel.architecture.empty() ? kernel.target : kernel.architecture,
                          cell(used.registers), cell(used.sharedBytes), cell(used.spillStoreBytes),
                          kernel.requiredAspects.empty() ? "-"
                                                         : llvm::join(kernel.requiredAspects, ","),
                          llvm::formatv("{0}:{1}:{2} {3}", kernel.position.file,
                                        kernel.position.line, kernel.position.column, kernel.name));
  }
  return text;
}

static std::string toJsonText(const std::vector<driver::Kernel> &kernels) {
  return llvm::formatv(
      "{0:2}\n",
      llvm::json::Value(llvm::json::Object{
          {"version", 1}, {"kernels", llvm::json::Array(llvm::map_range(kernels, toJson))}}));
}

void runModuleScan(const Arguments &arguments, Terminal &terminal) {
  const driver::ModuleScan scan = driver::scanForModules(arguments);
  terminal.report(scan.diagnostics);
  terminal.print(scan.output);
  if (!scan.diagnostics.empty() || scan.command.empty())
    return;
  if (llvm::Error error = runProgram(scan.command))
    terminal.report(driver::Diagnostic{
        .message = "cannot scan for C++20 modules with Clang's scanner (Debian: clang-tools-22): " +
                   llvm::toString(std::move(error))});
}

void runKernelsCommand(Arguments arguments, Terminal &terminal) {
  const bool asJson = std::erase(arguments, "--json") != 0;
  arguments.insert(arguments.begin(), "-fsycl");
  const driver::KernelList list = driver::Plan::create(arguments).kernels();
  terminal.report(list.diagnostics);
  if (list.status == driver::RunResult::Status::Succeeded)
    terminal.print(asJson ? toJsonText(list.kernels) : toTable(list.kernels));
}

void runCacheCommand(const Arguments &arguments, Terminal &terminal) {
  const bool clears = arguments == Arguments{"clear"};
  if (!clears && !arguments.empty() && arguments != Arguments{"show"})
    return terminal.fail("usage: dpcxx cache [show|clear]");
  const driver::CacheUsage usage = clears ? driver::clearCache() : driver::cacheUsage();
  if (!usage.diagnostics.empty())
    return terminal.report(usage.diagnostics);
  std::string text = llvm::formatv("{0} (at most {1} MiB)\n", usage.folder, usage.limitBytes >> 20);
  for (const auto &[name, files, bytes] : usage.sections)
    text += llvm::formatv("  {0,-9} {1,6} files {2,9:f1} MiB\n", name, files,
                          static_cast<double>(bytes) / (1 << 20));
  terminal.print(text);
}

void runCompileCommands(const Arguments &arguments, Terminal &terminal) {
  Arguments builds;
  std::string output = ".", target;
  for (llvm::StringRef argument : arguments) {
    if (argument.consume_front("--target="))
      target = argument;
    else if (argument.consume_front("--output="))
      output = argument;
    else
      builds.push_back(argument.str());
  }
  if (builds.size() != 1 || builds.front().starts_with("-"))
    return terminal.fail("usage: dpcxx compile-commands BUILD [--target=T] [--output=DIR]");
  const auto errors = driver::writeEditorDatabase(builds.front(), output, target);
  errors.empty() ? terminal.print("wrote " + output + "/compile_commands.json\n")
                 : terminal.report(errors);
}

} // namespace dpcxx::program
