#include "driver/library/published.hpp"
#include "driver/probe/clang_driver.hpp"
#include "driver/probe/probe.hpp"
#include "support/files.hpp"
#include "support/json_text.hpp"
#include "toolchains/targets/registry.hpp"

#include <dpcxx/tools.hpp>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/Regex.h>

namespace dpcxx {

static bool isDpcxx(const std::string &program) {
  const llvm::ErrorOr<std::string> path = llvm::sys::findProgramByName(program);
  return path && llvm::sys::fs::equivalent(*path, Prefix::find().driver());
}

/// CMake scans a library's module units with the flags of each target that links it, whether or not
/// that imports them. A module's declaration cannot come from a macro or a header.
static bool mayDeclareModule(const Input &input) {
  const auto text = llvm::expectedToOptional(readFile(input.path));
  return text && llvm::Regex("^[ \t]*(export[ \t]+)?module[ \t;]", llvm::Regex::Newline)
                     .match((*text)->getBuffer());
}

/// A SYCL file can neither be a module nor import one, whatever its headers say. So the answer
/// needs no look at them, and depends on no file.
static llvm::Expected<std::string> answerForSycl(const Request &request) {
  std::vector<Diagnostic> ignored;
  auto facts = probeSource(request, request.inputs.front(), Prefix::find(), ignored);
  if (!facts)
    return facts.takeError();
  if (const auto &depfile = facts->dependencies)
    if (llvm::Error error =
            replaceFile(depfile->path, llvm::join(depfile->ruleTargets, " ") + ":\n"))
      return error;
  llvm::json::Object rule{{"primary-output", jsonText(facts->output)}};
  return llvm::formatv(
             "{0:2}\n",
             llvm::json::Value(llvm::json::Object{
                 {"version", 1}, {"revision", 0}, {"rules", llvm::json::Array{std::move(rule)}}}))
      .str();
}

static llvm::Error scan(const Arguments &arguments, driver::ModuleScan &result) {
  const auto separator = llvm::find(arguments, "--");
  const Arguments compile(separator == arguments.end() ? separator : separator + 1,
                          arguments.end());
  result.command = {llvmProgramFolder() + "/clang-scan-deps"};
  // On the search path, this program may be found for other compilers too.
  if (compile.empty() || !isDpcxx(compile.front())) {
    llvm::append_range(result.command, arguments);
    return llvm::Error::success();
  }
  std::vector<Diagnostic> ignored;
  auto parsed = parseCommandLine(compile, knownTargets(), ignored);
  if (!parsed)
    return parsed.takeError();
  const Request &request = parsed->request;
  if (request.sycl && llvm::none_of(request.inputs, mayDeclareModule)) {
    if (!llvm::is_contained(arguments, "-format=p1689") || request.inputs.size() != 1)
      return llvm::createStringError("a SYCL file can be scanned only alone, with -format=p1689");
    result.command.clear();
    return answerForSycl(request).moveInto(result.output);
  }
  result.command.insert(result.command.end(), arguments.begin(), separator + 1);
  llvm::append_range(result.command, clangInvocation(clangFlags(request, Sides::HostOnly)));
  if (request.sycl)
    llvm::append_values(result.command, "-isystem", Prefix::find().headers());
  if (!request.output.empty())
    llvm::append_values(result.command, "-o", request.output);
  for (const Input &input : request.inputs)
    llvm::append_values(result.command, "-x", input.language, input.path);
  return llvm::Error::success();
}

driver::ModuleScan driver::scanForModules(const std::vector<std::string> &arguments) {
  ModuleScan result;
  result.diagnostics = published(scan(arguments, result));
  return result;
}

} // namespace dpcxx
