// Where a build's time went, as a trace and as a table.
#pragma once

#include "phases/execute/executor.hpp"

#include <llvm/Support/raw_ostream.h>

#include <chrono>

namespace dpcxx {

struct TaskTiming {
  /// The clock by which LLVM's traces say when they began.
  using Clock = std::chrono::system_clock;
  Task task;
  Clock::time_point start, end;
  std::chrono::microseconds cpuTime{};
  uint64_t peakBytes = 0;
  bool cached = false;
  /// The events that the step recorded itself, if the build is traced.
  std::string innerTrace;
};

/// A trace in Chrome's format: a span for each task, with its own events inside.
/// `subject` is the output that the trace belongs to.
std::string renderTrace(const Plan &, llvm::ArrayRef<TaskTiming>,
                        TaskTiming::Clock::time_point origin, llvm::StringRef subject);

/// The subject of a trace that `renderTrace` made; empty for any other text.
std::string subjectOfTrace(llvm::StringRef);

/// Each node's time and peak memory, with the critical path marked.
void printTimeReport(const Plan &, llvm::ArrayRef<TaskTiming>, llvm::raw_ostream &);

} // namespace dpcxx
