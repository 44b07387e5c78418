#include "driver/library/plan_state.hpp"
#include "driver/library/published.hpp"
#include "driver/options/compilation_database.hpp"
#include "driver/probe/probe.hpp"
#include "phases/planning/planner.hpp"
#include "support/files.hpp"
#include "toolchains/targets/registry.hpp"

#include <llvm/Support/Path.h>

namespace dpcxx {

using State = driver::Plan::State;

static void resolve(std::string &path, const std::string &directory) {
  if (!directory.empty() && !path.empty() && path != "-" && llvm::sys::path::is_relative(path))
    path = directory + "/" + path;
}

void State::plan(std::vector<dpcxx::Diagnostic> warnings) {
  const Request &request = commandLine.request;
  const auto report = [&](llvm::Error errors) {
    llvm::append_range(diagnostics, published(std::move(errors)));
  };
  llvm::Expected<Installation> installation = probe(request, Prefix::find(), warnings);
  for (const dpcxx::Diagnostic &warning : warnings)
    if (shows(warning))
      diagnostics.push_back(published(warning));
  if (!installation)
    return report(installation.takeError());
  if (llvm::Error error = dpcxx::plan(request, *installation).moveInto(graph))
    return report(std::move(error));
  for (FileInfo &file : graph->files) {
    resolve(file.path, directory);
    resolve(file.keptPath, directory);
  }
  for (NodeId id = 0; id < graph->nodes.size(); ++id)
    nodes.push_back(published(*graph, id));
  isValid = true;
}

static llvm::Error prepare(State &state, Arguments arguments, const driver::PlanOptions &options,
                           std::vector<Diagnostic> &warnings) {
  state.directory = options.directory;
  arguments.insert(arguments.begin(), options.programName);
  // The driver's own -working-directory would change this process's.
  if (!options.directory.empty())
    llvm::append_values(arguments, "-Xclang", "-working-directory=" + options.directory);
  if (llvm::Error error =
          parseCommandLine(arguments, knownTargets(), warnings).moveInto(state.commandLine))
    return error;
  if (state.commandLine.isQuestion())
    return llvm::Error::success();
  Request &request = state.commandLine.request;
  if (!options.directory.empty() && request.mode >= Mode::DeviceLink)
    return llvm::createStringError(
        "a link cannot be planned for another directory; give it absolute paths");
  for (Input &input : request.inputs)
    resolve(input.path, options.directory);

  for (const auto &[name, text] : options.unsavedFiles) {
    llvm::Expected<Descriptor> memory = Descriptor::inMemory();
    if (!memory)
      return memory.takeError();
    if (llvm::Error error = writeFile(memory->path(), text))
      return error;
    std::string path = name;
    resolve(path, options.directory);
    request.unsavedFiles[path] = memory->path();
    state.unsavedFiles.push_back(std::make_shared<Descriptor>(std::move(*memory)));
  }
  return llvm::Error::success();
}

driver::Plan driver::Plan::create(const Arguments &arguments, const PlanOptions &options) {
  const auto state = std::make_shared<State>();
  std::vector<dpcxx::Diagnostic> warnings;
  if (llvm::Error error = prepare(*state, arguments, options, warnings))
    state->diagnostics = published(std::move(error));
  else if (state->commandLine.isQuestion())
    state->isValid = true;
  else
    state->plan(std::move(warnings));
  return Plan(state);
}

driver::Plan driver::Plan::fromDatabase(const std::string &buildFolder, const std::string &file,
                                        const Arguments &more, PlanOptions options) {
  llvm::Expected<DatabaseEntry> entry = findInDatabase(buildFolder, file);
  if (!entry) {
    const auto state = std::make_shared<State>();
    state->diagnostics = published(entry.takeError());
    return Plan(state);
  }
  options.directory = entry->directory;
  options.programName = entry->arguments.front();
  Arguments arguments(entry->arguments.begin() + 1, entry->arguments.end());
  llvm::append_range(arguments, more);
  return create(arguments, options);
}

bool driver::Plan::isValid() const { return state->isValid; }

bool driver::Plan::asksForSarif() const { return state->commandLine.sarif; }

const std::vector<driver::Diagnostic> &driver::Plan::diagnostics() const {
  return state->diagnostics;
}

const std::vector<driver::Node> &driver::Plan::nodes() const { return state->nodes; }

} // namespace dpcxx
