#include "driver/library/published.hpp"
#include "driver/options/command_line.hpp"
#include "driver/options/compilation_database.hpp"
#include "driver/probe/oneapi_libraries.hpp"
#include "driver/probe/probe.hpp"
#include "phases/planning/planner.hpp"
#include "support/files.hpp"
#include "support/json_text.hpp"
#include "support/llvm_programs.hpp"
#include "toolchains/targets/registry.hpp"

#include <dpcxx/tools.hpp>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>

namespace dpcxx {

/// Plain C++ with a pass's macros: the SYCL headers need nothing else to parse.
static Arguments viewOf(const Request &request, std::optional<BoundTarget> pass,
                        const Prefix &prefix) {
  Arguments view = {llvmProgramFolder() + "/clang++"};
  const Arguments flags = clangFlags(request, pass ? Sides::DeviceOnly : Sides::HostOnly);
  for (size_t index = 0; index < flags.size(); ++index) {
    // A precompiled header for all passes is not one that Clang can read.
    if (flags[index] == "-include-pch")
      ++index;
    else if (flags[index] == "-Xclang" && index + 1 < flags.size() &&
             flags[index + 1] == "-include-pch")
      index += 3;
    else
      view.push_back(flags[index]);
  }
  if (pass) {
    const auto built = llvm::find_if(
        request.targets, [&](const BoundTarget &bound) { return bound.target == pass->target; });
    if (built != request.targets.end())
      pass = *built;
    llvm::append_range(view, request.optionsFor(pass->target).frontend);
    view.push_back("-D__SYCL_DEVICE_ONLY__=1");
    llvm::append_range(view, pass->target->tripleMacros());
  }
  llvm::append_range(view, passMacros(request, request.targets, pass));
  llvm::append_values(view, "-DSYCL_LANGUAGE_VERSION=202012L",
                      "-DSYCL_EXTERNAL=", "-Wno-unknown-attributes", "-isystem", prefix.headers());
  for (const std::string &word : libraryIncludeArguments(request, prefix))
    view.push_back(word == "-internal-isystem" ? "-isystem" : word);
  for (const Input &input : request.inputs)
    llvm::append_values(view, "-x", input.language, input.path);
  return view;
}

static llvm::Error writeViews(const std::string &build, const std::string &output,
                              const std::string &target) {
  std::optional<BoundTarget> pass;
  if (!target.empty())
    if (llvm::Error error = findTarget(knownTargets(), target).moveInto(pass.emplace().target))
      return error;
  const Prefix prefix = Prefix::find();
  const std::string path = output + "/compile_commands.json";
  if (llvm::sys::fs::equivalent(path, build + "/compile_commands.json"))
    return llvm::createStringError(
        "'" + path + "' is the build's own database; name another folder with --output");
  auto entries = readDatabase(build);
  if (!entries)
    return entries.takeError();

  llvm::json::Array views;
  for (const DatabaseEntry &entry : *entries) {
    std::vector<Diagnostic> ignored;
    // Entries for other compilers pass through.
    const auto parsed =
        llvm::expectedToOptional(parseCommandLine(entry.arguments, knownTargets(), ignored));
    const Arguments view =
        parsed && parsed->request.sycl ? viewOf(parsed->request, pass, prefix) : entry.arguments;
    views.push_back(
        llvm::json::Object{{"directory", jsonText(entry.directory)},
                           {"file", jsonText(entry.file)},
                           {"arguments", llvm::json::Array(llvm::map_range(view, jsonText))}});
  }
  std::ignore = llvm::sys::fs::create_directories(output);
  return replaceFile(path, llvm::formatv("{0:2}\n", llvm::json::Value(std::move(views))).str());
}

std::vector<driver::Diagnostic> driver::writeEditorDatabase(const std::string &buildFolder,
                                                            const std::string &outputFolder,
                                                            const std::string &target) {
  return published(writeViews(buildFolder, outputFolder, target));
}

} // namespace dpcxx
