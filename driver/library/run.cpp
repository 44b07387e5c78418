#include "driver/library/plan_state.hpp"
#include "driver/library/published.hpp"
#include "driver/library/reports.hpp"
#include "support/pack.hpp"

namespace dpcxx {

namespace {

/// Passes what a run says to the caller's callbacks, and keeps what has none in the result.
class Recipient {
public:
  explicit Recipient(const driver::RunOptions &options) : options(options) {}

  void report(const Diagnostic &diagnostic) {
    options.onDiagnostic ? options.onDiagnostic(published(diagnostic))
                         : result.diagnostics.push_back(published(diagnostic));
  }
  void print(llvm::StringRef text) { pass(text, options.onStandardOutput, result.standardOutput); }
  void log(llvm::StringRef text) { pass(text, options.onLog, result.log); }

  driver::RunResult finish(Verdict verdict) {
    result.status = static_cast<driver::RunResult::Status>(verdict);
    return std::move(result);
  }

private:
  static void pass(llvm::StringRef text, const std::function<void(const std::string &)> &callback,
                   std::string &kept) {
    if (!callback)
      kept += text;
    else if (!text.empty())
      callback(text.str());
  }

  const driver::RunOptions &options;
  driver::RunResult result;
};

} // namespace

static driver::RunResult deliver(const Report &report, const driver::RunOptions &options) {
  Recipient recipient(options);
  recipient.print(report.standardOutput);
  recipient.log(report.log);
  for (const Diagnostic &diagnostic : report.diagnostics)
    recipient.report(diagnostic);
  return recipient.finish(report.diagnostics.empty() ? Verdict::Succeeded : Verdict::Failed);
}

driver::RunResult driver::Plan::State::build(const driver::RunOptions &options,
                                             const std::vector<FileId> &wanted,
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
  Recipient recipient(options);
  const Observer observer{
      .onDiagnostic =
          [&](const dpcxx::Diagnostic &diagnostic) {
            if (shows(diagnostic))
              recipient.report(diagnostic);
          },
      .onStandardOutput = std::bind_front(&Recipient::print, &recipient),
      .onNodeStarted = [&](NodeId id) { progress(id, Started); },
      .onNodeFinished = [&](NodeId id,
                            bool succeeded) { progress(id, succeeded ? Succeeded : Failed); },
      .isCancelled =
          [&] {
            if (options.onTick)
              options.onTick();
            return options.cancel && options.cancel->load();
          },
  };
  return recipient.finish(runPlan(commandLine.request, part,
                                  {observer, options.forkedWorker, std::move(take),
                                   std::bind_front(&Recipient::log, &recipient)}));
}

driver::RunResult driver::Plan::run(const RunOptions &options) const {
  if (!isValid())
    return {.diagnostics = diagnostics()};
  if (options.node && *options.node >= nodes().size())
    return deliver({.diagnostics = {{.message = "the plan has no such node"}}}, options);
  const CommandLine &commandLine = state->commandLine;
  if (commandLine.isQuestion())
    return deliver(answerQuestion(commandLine, options.forkedWorker), options);
  if (commandLine.action != CommandLine::Action::Build)
    return deliver(reportOnPlan(commandLine.action, *state->graph), options);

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
          ? state->build(options, {state->graph->nodes[*options.node].command.outputs.front()},
                         take)
      : options.inMemory ? state->build(options, {}, take)
                         : state->build(options, {}, nullptr);
  result.outputs = std::move(outputs);
  return result;
}

} // namespace dpcxx
