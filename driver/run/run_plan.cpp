#include "driver/run/run_plan.hpp"

#include "driver/run/process_runner.hpp"
#include "driver/run/trace_files.hpp"
#include "phases/views/print.hpp"

namespace dpcxx {

static llvm::Error deliver(const Plan &plan, BuildFiles &files, const RunOptions &options) {
  if (!options.takeResult)
    return files.deliverResults(options.observer.onStandardOutput);
  for (const FileId result : plan.results) {
    if (plan.files[result].place != FileInfo::Place::Output)
      continue;
    llvm::Expected<std::string> bytes = files.read(result);
    if (!bytes)
      return bytes.takeError();
    options.takeResult(result, std::move(*bytes));
  }
  return llvm::Error::success();
}

Verdict runPlan(const Request &request, const Plan &plan, const RunOptions &options) {
  const auto origin = TaskTiming::Clock::now();
  const auto failed = [&](llvm::Error error) {
    const bool isError = static_cast<bool>(error);
    if (isError)
      options.observer.onDiagnostic({.message = llvm::toString(std::move(error))});
    return isError;
  };
  BuildFiles files(plan);
  if (!options.takeResult && failed(files.checkOutputs(request)))
    return Verdict::Failed;

  std::optional<Cache> cache = llvm::expectedToOptional(Cache::fromEnvironment());
  if (!request.sycl)
    cache.reset();
  if (const std::string obstacle = cache ? cache->open() : ""; !obstacle.empty()) {
    if (request.verbose || request.timeReport)
      options.log("dpcxx: cache not used: " + obstacle + "\n");
    cache.reset();
  }
  ProcessRunner::Options runnerOptions{
      .worker = options.worker, .jobs = request.jobs, .imageJobs = request.imageJobs};
  if (cache && cache->reuse == Cache::Reuse::All)
    runnerOptions.imageCache = cache;
  if (request.trace.enabled)
    runnerOptions.traceGranularity = request.trace.granularityMicroseconds;
  if (request.verbose)
    runnerOptions.onCommand = [&](const Arguments &command) {
      options.log(quoteForShell(command) + "\n");
    };
  ProcessRunner runner(plan, files, std::move(runnerOptions));

  Verdict verdict = execute(plan, runner, options.observer);
  if (verdict == Verdict::Cancelled)
    return verdict;
  // Tools crash on a full disk, or blame something else.
  if (const std::string advice = verdict == Verdict::Failed ? files.adviceIfFull() : "";
      !advice.empty())
    options.observer.onDiagnostic({.severity = Severity::Note, .message = advice});
  if (request.trace.enabled && failed(writeTraces(request, plan, runner.timings(), origin)))
    verdict = Verdict::Failed;
  if (verdict == Verdict::Succeeded && failed(deliver(plan, files, options)))
    verdict = Verdict::Failed;
  if (request.timeReport) {
    std::string report;
    llvm::raw_string_ostream stream(report);
    printTimeReport(plan, runner.timings(), stream);
    options.log(report);
  }
  if (cache)
    cache->trim();
  return verdict;
}

} // namespace dpcxx
