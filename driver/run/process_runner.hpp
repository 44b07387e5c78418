// Runs each task in a process of its own, so that a crash in LLVM is only a diagnostic.
#pragma once

#include "driver/run/build_files.hpp"
#include "driver/run/cache.hpp"
#include "driver/run/child.hpp"
#include "driver/run/job_slots.hpp"
#include "phases/execute/executor.hpp"
#include "phases/views/timing.hpp"

#include <deque>
#include <list>

namespace dpcxx {

class ProcessRunner : public Runner {
public:
  struct Options {
    WorkerFunction worker = nullptr;
    unsigned jobs = 0, imageJobs = 0;
    std::optional<Cache> imageCache;
    /// If set, steps record their own events of at least this many microseconds.
    std::optional<unsigned> traceGranularity;
    /// Gets each command as it starts.
    std::function<void(const Arguments &)> onCommand;
  };

  ProcessRunner(const Plan &plan, BuildFiles &files, Options options)
      : plan(plan), files(files), options(std::move(options)), slots(this->options.jobs) {}

  llvm::Expected<size_t> prepare(NodeId) override;
  bool tryStart(Task) override;
  std::optional<Outcome> wait() override;
  void cancel(Task) override;
  llvm::Error complete(NodeId) override;

  const std::vector<TaskTiming> &timings() const { return taskTimings; }

private:
  /// The lists of a per-image node.
  struct Images {
    std::map<FileId, std::vector<std::string>> inputs;
    std::vector<std::string> outputs;
  };
  struct Running {
    Task task;
    TaskTiming::Clock::time_point start;
    std::map<FileId, Scratch> imageFiles;
    std::optional<Scratch> responseFile;
    Descriptor trace;
    /// See `step::Supervision`.
    Descriptor sharedWork;
    std::optional<std::string> cacheKey;
    bool isExcused = false;
    std::unique_ptr<Child> child;
  };

  /// Nothing if the task's result is not to be cached.
  std::optional<std::string> cacheKey(Task) const;
  llvm::Error start(Running &);
  llvm::Error startStep(Running &, Arguments command);
  llvm::Error stageImage(Running &);
  llvm::Error collectImage(const Running &, const Outcome &);
  void excuseSharedWork();
  Outcome finish(Running &);
  Diagnostic explainFailure(NodeId, const Child::Ending &) const;

  const Plan &plan;
  BuildFiles &files;
  Options options;
  JobSlots slots;
  std::map<NodeId, Images> images;
  std::list<Running> running;
  /// Tasks that ended without a process.
  std::deque<Outcome> ended;
  std::vector<TaskTiming> taskTimings;
};

} // namespace dpcxx
