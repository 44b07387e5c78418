#include "driver/library/plan_state.hpp"
#include "driver/options/command_line.hpp"
#include "driver/options/compilation_database.hpp"
#include "driver/probe/probe.hpp"
#include "phases/files.hpp"
#include "phases/pack.hpp"
#include "phases/planner.hpp"
#include "phases/print.hpp"

#include <llvm/Support/Path.h>

namespace dpcxx {

using State = driver::Plan::State;

static driver::Range published(const SourceRange &range) {
  return {range.file, range.line, range.column, range.endLine, range.endColumn};
}

static driver::Diagnostic published(const Diagnostic &diagnostic) {
  driver::Diagnostic result{.severity =
                                static_cast<driver::Diagnostic::Severity>(diagnostic.severity),
                            .message = diagnostic.message,
                            .range = published(diagnostic.range),
                            .flag = diagnostic.flag,
                            .passes = diagnostic.origins,
                            .text = render(diagnostic)};
  for (const FixIt &fixIt : diagnostic.fixIts)
    result.fixIts.push_back({published(fixIt.range), fixIt.replacement});
  for (const Diagnostic &note : diagnostic.notes)
    result.notes.push_back(published(note));
  return result;
}

static driver::Node::Kind kindOf(const Node &node) {
  using enum driver::Node::Kind;
  // In the order of node::Kind.
  constexpr driver::Node::Kind Kinds[] = {
      Input,  Preprocess,   Compile, Offload,  Backend,    Assemble,       Compile,   Assemble,
      Bundle, Dependencies, Backend, Unbundle, DeviceLink, PostLink,       LlvmSpirv, Backend,
      Ptxas,  Fatbinary,    Backend, Backend,  Archive,    OffloadWrapper, Llc,       HostLink};
  static_assert(std::size(Kinds) == std::variant_size_v<node::Kind>);
  return Kinds[node.kind.index()];
}

static driver::Node published(const Plan &graph, NodeId id) {
  const Node &node = graph.nodes[id];
  const std::vector<NodeId> inputs = graph.dependenciesOf(node);
  const std::optional<Target> &target = node.lane.target;
  return {id,
          kindOf(node),
          static_cast<driver::Node::Side>(node.lane.side),
          target ? nameOf(target->kind).str() : "",
          target ? target->architecture : "",
          extensionOf(graph.files[node.command.outputs.front()].type).str(),
          {inputs.begin(), inputs.end()},
          shellCommandOf(graph, node, ""),
          node.perImage};
}

static void resolve(std::string &path, const std::string &directory) {
  if (!directory.empty() && !path.empty() && path != "-" && llvm::sys::path::is_relative(path))
    path = directory + "/" + path;
}

void State::report(llvm::Error errors) {
  llvm::handleAllErrors(std::move(errors), [&](const llvm::ErrorInfoBase &error) {
    diagnostics.push_back(published(dpcxx::Diagnostic{.message = error.message()}));
  });
}

void State::plan(std::vector<dpcxx::Diagnostic> warnings) {
  llvm::Expected<Installation> installation = probe(request, Prefix::find(), warnings);
  for (const dpcxx::Diagnostic &warning : warnings)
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
}

static llvm::Error prepare(State &state, Arguments arguments, const driver::PlanOptions &options,
                           std::vector<Diagnostic> &warnings) {
  state.directory = options.directory;
  arguments.insert(arguments.begin(), "dpcxx");
  // The driver's own -working-directory would change this process's.
  if (!options.directory.empty())
    llvm::append_values(arguments, "-Xclang", "-working-directory=" + options.directory);
  llvm::Expected<CommandLine> commandLine = parseCommandLine(arguments, warnings);
  if (!commandLine)
    return commandLine.takeError();
  if (commandLine->action >= CommandLine::Action::Help)
    return llvm::createStringError("these arguments ask a question, and describe no build");
  Request &request = state.request = std::move(commandLine->request);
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

driver::RunResult State::run(const driver::RunOptions &options, const std::vector<FileId> &wanted,
                             std::function<void(FileId, std::string)> take) const {
  dpcxx::Plan part = *graph;
  if (!wanted.empty()) {
    part.keepOnly(wanted);
    for (const FileId file : wanted)
      if (part.files[file].place == FileInfo::Place::Intermediate)
        part.files[file].place = FileInfo::Place::Output;
  }
  using enum driver::RunOptions::Progress;
  const auto progress = [&](NodeId id, driver::RunOptions::Progress step) {
    // Files keep their numbers when nodes are dropped.
    if (options.onProgress)
      options.onProgress(nodes[*graph->files[part.nodes[id].command.outputs.front()].producer],
                         step);
  };
  RunResult result;
  const Observer observer{
      .onDiagnostic =
          [&](const dpcxx::Diagnostic &diagnostic) {
            result.diagnostics.push_back(published(diagnostic));
          },
      .onStandardOutput = [&](llvm::StringRef text) { result.standardOutput += text; },
      .onNodeStarted = [&](NodeId id) { progress(id, Started); },
      .onNodeFinished = [&](NodeId id,
                            bool succeeded) { progress(id, succeeded ? Succeeded : Failed); },
      .isCancelled = [&] { return options.cancel && options.cancel->load(); },
  };
  const Verdict verdict = runPlan(
      request, part,
      {observer, nullptr, std::move(take), [&](llvm::StringRef text) { result.log += text; }});
  result.status = static_cast<RunResult::Status>(verdict);
  return result;
}

driver::Plan driver::Plan::create(const Arguments &arguments, const PlanOptions &options) {
  const auto state = std::make_shared<State>();
  std::vector<dpcxx::Diagnostic> warnings;
  if (llvm::Error error = prepare(*state, arguments, options, warnings))
    state->report(std::move(error));
  else
    state->plan(std::move(warnings));
  return Plan(state);
}

driver::Plan driver::Plan::fromDatabase(const std::string &buildFolder, const std::string &file,
                                        const Arguments &more, PlanOptions options) {
  llvm::Expected<DatabaseEntry> entry = findInDatabase(buildFolder, file);
  if (!entry) {
    const auto state = std::make_shared<State>();
    state->report(entry.takeError());
    return Plan(state);
  }
  options.directory = entry->directory;
  Arguments arguments(entry->arguments.begin() + 1, entry->arguments.end());
  llvm::append_range(arguments, more);
  return create(arguments, options);
}

bool driver::Plan::isValid() const { return state->graph.has_value(); }

const std::vector<driver::Diagnostic> &driver::Plan::diagnostics() const {
  return state->diagnostics;
}

const std::vector<driver::Node> &driver::Plan::nodes() const { return state->nodes; }

driver::RunResult driver::Plan::run(const RunOptions &options) const {
  if (!isValid())
    return {.diagnostics = diagnostics()};
  if (options.node && *options.node >= nodes().size())
    return {.diagnostics = {published(dpcxx::Diagnostic{.message = "the plan has no such node"})}};

  std::vector<Output> outputs;
  const auto take = [&](FileId id, std::string bytes) {
    const FileInfo &file = state->graph->files[id];
    if (!file.isList)
      return outputs.push_back({file.path, std::move(bytes)});
    for (const llvm::StringRef image : llvm::cantFail(readPack(bytes)))
      outputs.push_back({"", image.str()});
  };
  RunResult result =
      options.node
          ? state->run(options, {state->graph->nodes[*options.node].command.outputs.front()}, take)
      : options.inMemory ? state->run(options, {}, take)
                         : state->run(options, {}, nullptr);
  result.outputs = std::move(outputs);
  return result;
}

} // namespace dpcxx
