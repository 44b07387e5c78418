#include "driver/run/process_runner.hpp"

#include "driver/run/image_key.hpp"
#include "driver/run/link_errors.hpp"
#include "phases/steps/command_writer.hpp"
#include "phases/steps/supervision.hpp"
#include "phases/views/print.hpp"
#include "support/files.hpp"
#include "support/message.hpp"
#include "support/pack.hpp"

#include <poll.h>

namespace dpcxx {

/// Bounds the time until a cancellation, or a free jobserver token, is noticed.
constexpr int PollMilliseconds = 20;
/// Well below what the kernel allows for arguments and environment together.
constexpr size_t MaximumCommandBytes = 100'000;

namespace {

struct CachedImage {
  llvm::StringRef bytes;
  std::vector<Diagnostic> warnings;
  void fields(auto &message) { message(bytes, warnings); }
};

} // namespace

llvm::Expected<size_t> ProcessRunner::prepare(NodeId id) {
  const Node &node = plan.nodes[id];
  for (const FileId output : node.command.outputs)
    if (llvm::Error error = files.create(output))
      return error;
  if (!node.perImage)
    return 1;

  Images &lists = images[id];
  for (const FileId input : node.command.inputs) {
    if (llvm::Error error = readPackFile(files.pathOf(input)).moveInto(lists.inputs[input]))
      return error;
    lists.outputs.resize(lists.inputs[input].size());
  }
  return lists.outputs.size();
}

std::optional<std::string> ProcessRunner::cacheKey(Task task) const {
  const Node &node = plan.nodes[task.node];
  if (!node.perImage || !options.imageCache)
    return std::nullopt;
  std::vector<llvm::StringRef> inputs;
  for (const FileId file : node.command.inputs)
    inputs.push_back(images.at(task.node).inputs.at(file)[task.image]);
  return imageKey(node.command, inputs, plan.driver);
}

bool ProcessRunner::tryStart(Task task) {
  const bool perImage = plan.nodes[task.node].perImage;
  const auto isImage = [&](const Running &each) { return plan.nodes[each.task.node].perImage; };
  if (perImage && options.imageJobs != 0 && llvm::count_if(running, isImage) >= options.imageJobs)
    return false;
  if (!slots.tryAcquire())
    return false;

  const auto now = TaskTiming::Clock::now();
  const std::optional<std::string> key = cacheKey(task);
  if (key) {
    const std::optional<std::string> entry = options.imageCache->findImage(*key);
    if (CachedImage image; entry && fromBytes(*entry, image)) {
      images[task.node].outputs[task.image] = image.bytes;
      taskTimings.push_back(
          {.task = task, .start = now, .end = TaskTiming::Clock::now(), .cached = true});
      ended.push_back({task, true, std::move(image.warnings), ""});
      slots.release();
      return true;
    }
  }
  if (llvm::Error error =
          start(running.emplace_back(Running{.task = task, .start = now, .cacheKey = key}))) {
    cancel(task);
    ended.push_back({task, false, {{.message = llvm::toString(std::move(error))}}, ""});
  }
  return true;
}

llvm::Error ProcessRunner::stageImage(Running &job) {
  const Command &command = plan.nodes[job.task.node].command;
  const Images &lists = images[job.task.node];
  for (const FileId file : llvm::concat<const AnyFile>(command.inputs, command.outputs)) {
    // The name is the same for every image and build, since a tool may record it.
    const std::string name = std::to_string(job.task.node) + "-" + std::to_string(job.task.image) +
                             "/image" + plan.files[file].type->extension.str();
    llvm::Expected<Scratch> scratch = files.scratch(name, command.needsDisk);
    if (!scratch)
      return scratch.takeError();
    if (const auto input = lists.inputs.find(file); input != lists.inputs.end())
      if (llvm::Error error = writeFile(scratch->path(), input->second[job.task.image]))
        return error;
    job.imageFiles.emplace(file, std::move(*scratch));
  }
  return llvm::Error::success();
}

llvm::Error ProcessRunner::startStep(Running &job, Arguments command) {
  if (llvm::Error error = Descriptor::inMemory().moveInto(job.sharedWork))
    return error;
  step::Supervision supervision{.sharedWork = job.sharedWork.path()};
  if (options.traceGranularity) {
    if (llvm::Error error = Descriptor::inMemory().moveInto(job.trace))
      return error;
    supervision.trace = job.trace.path();
    supervision.traceGranularity = *options.traceGranularity;
  }
  const Arguments words = argumentsOf(supervision);
  command.insert(command.begin() + 1, words.begin(), words.end());
  return Child::step(command, options.worker, plan.driver).moveInto(job.child);
}

llvm::Error ProcessRunner::start(Running &job) {
  const Node &node = plan.nodes[job.task.node];
  if (node.perImage)
    if (llvm::Error error = stageImage(job))
      return error;
  Arguments command = node.command.resolve([&](FileId file) {
    return node.perImage ? job.imageFiles.at(file).path() : files.pathOf(file);
  });
  const bool isStep = node.command.runs == Command::Runs::Step;
  if (options.onCommand) {
    Arguments shown = isStep ? Arguments{plan.driver, "--step"} : Arguments{};
    llvm::append_range(shown, command);
    options.onCommand(shown);
  }
  if (isStep)
    return startStep(job, std::move(command));

  // Linkers read double quotes in a response file as a shell does.
  const std::string words = quoteForShell(llvm::ArrayRef(command).drop_front());
  if (words.size() > MaximumCommandBytes) {
    llvm::Expected<Scratch> file = files.scratch(std::to_string(job.task.node) + ".rsp", true);
    if (!file)
      return file.takeError();
    if (llvm::Error error = writeFile(file->path(), words))
      return error;
    command = {command.front(), "@" + file->path()};
    job.responseFile.emplace(std::move(*file));
  }
  return Child::program(command).moveInto(job.child);
}

llvm::Error ProcessRunner::collectImage(const Running &job, const Outcome &outcome) {
  const Command &command = plan.nodes[job.task.node].command;
  auto image =
      llvm::expectedToOptional(readFile(job.imageFiles.at(command.outputs.front()).path()));
  if (!image || (*image)->getBufferSize() == 0)
    return llvm::createStringError("'" + command.words.front().text +
                                   "' wrote no result (use -v to see its command)");
  images[job.task.node].outputs[job.task.image] = (*image)->getBuffer();
  // What a task prints must be printed again by the next build. A step's warnings follow from its
  // key, while a tool's own text may hold times and temporary paths.
  const bool cacheable = outcome.standardOutput.empty() &&
                         llvm::all_of(outcome.diagnostics, [](const Diagnostic &each) {
                           return each.severity == Severity::Warning;
                         });
  // A tool may have been replaced while the task ran.
  if (cacheable && job.cacheKey && job.cacheKey == cacheKey(job.task))
    options.imageCache->storeImage(
        *job.cacheKey, toBytes(CachedImage{(*image)->getBuffer(), outcome.diagnostics}));
  return llvm::Error::success();
}

Diagnostic ProcessRunner::explainFailure(NodeId id, const Child::Ending &ending) const {
  const Node &node = plan.nodes[id];
  if (node.command.runs == Command::Runs::Program)
    return {.message = "'" + node.command.words.front().text + "' " + ending.exit.describe() +
                       " (use -v to see its command)"};
  const Diagnostic note{.severity = Severity::Note,
                        .message = "to reproduce it, build again with -save-temps and then run:\n" +
                                   quoteForShell(shellCommandOf(plan, node, ""))};
  return {.message = "the step '" + describe(plan, id) + "' " + ending.exit.describe(),
          .notes = {note}};
}

Outcome ProcessRunner::finish(Running &job) {
  Child::Ending ending = job.child->reap();
  taskTimings.push_back({job.task, job.start, TaskTiming::Clock::now(), ending.exit.cpuTime,
                         ending.exit.peakBytes, false, job.trace.contents()});

  Outcome outcome{job.task, ending.exit.succeeded(), std::move(ending.diagnostics),
                  std::move(ending.output)};
  std::vector<Diagnostic> &diagnostics = outcome.diagnostics;
  const bool isExplained = llvm::any_of(
      diagnostics, [](const Diagnostic &each) { return each.severity == Severity::Error; });
  if (!ending.errors.empty())
    diagnostics.insert(
        diagnostics.begin(),
        {.severity = Severity::Remark, .message = ending.errors, .text = ending.errors});
  if (!outcome.succeeded)
    if (const char *cause = causeOfLinkErrors(plan.nodes[job.task.node], ending.errors))
      diagnostics.insert(diagnostics.begin(), {.message = cause});
  if (!outcome.succeeded && (!isExplained || ending.exit.signal() != 0))
    diagnostics.push_back(explainFailure(job.task.node, ending));

  if (outcome.succeeded && plan.nodes[job.task.node].perImage) {
    if (llvm::Error error = collectImage(job, outcome)) {
      outcome.succeeded = false;
      diagnostics.push_back({.message = llvm::toString(std::move(error))});
    }
  }
  return outcome;
}

/// Under make, every other compile waits for the header cache's entries, so filling them one by one
/// would leave the machine idle. Each entry has one filler, which bounds the extra load.
void ProcessRunner::excuseSharedWork() {
  for (Running &job : running)
    if (!job.isExcused && job.sharedWork.get() >= 0 && !job.sharedWork.contents().empty()) {
      job.isExcused = true;
      slots.excuse();
    }
}

std::optional<Outcome> ProcessRunner::wait() {
  if (!ended.empty()) {
    Outcome outcome = std::move(ended.front());
    ended.pop_front();
    return outcome;
  }
  std::vector<pollfd> descriptors;
  for (const Running &job : running)
    descriptors.push_back({job.child->endDescriptor(), POLLIN, 0});
  poll(descriptors.data(), descriptors.size(), PollMilliseconds);
  excuseSharedWork();
  const auto first =
      llvm::find_if(descriptors, [](const pollfd &each) { return each.revents != 0; });
  const auto job =
      first != descriptors.end()
          ? std::next(running.begin(), first - descriptors.begin())
          : llvm::find_if(running, [](const Running &each) { return each.child->hasEnded(); });
  if (job == running.end())
    return std::nullopt;
  Outcome outcome = finish(*job);
  cancel(outcome.task);
  return outcome;
}

void ProcessRunner::cancel(Task task) {
  const auto job = llvm::find_if(running, [&](const Running &each) { return each.task == task; });
  if (job != running.end()) {
    const bool wasExcused = job->isExcused;
    running.erase(job);
    slots.release(wasExcused);
  }
  std::erase_if(ended, [&](const Outcome &outcome) { return outcome.task == task; });
}

llvm::Error ProcessRunner::complete(NodeId id) {
  const Node &node = plan.nodes[id];
  if (const auto lists = images.extract(id))
    if (llvm::Error error = writeFile(files.pathOf(node.command.outputs.front()),
                                      writePack(lists.mapped().outputs)))
      return error;
  return files.complete(node);
}

} // namespace dpcxx
