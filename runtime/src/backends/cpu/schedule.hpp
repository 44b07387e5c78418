#pragma once

#include "runtime/abi/cpu_kernel.hpp"
#include "runtime/src/backends/cpu/thread_pool.hpp"

#include <cstdint>
#include <memory>

namespace dpcxx::runtime::cpu {

/// See `abi::CpuWorkGroup::schedule`.
abi::CpuPoint scheduleWorkItems(abi::CpuSchedule *);

/// Watches the work-groups that one thread runs in a row. If one of them spins for long, it may be
/// waiting for a group that has not started, so another thread takes over the rest.
class SpinDetector {
public:
  SpinDetector(Loop &groups, uint64_t begin, uint64_t end);
  ~SpinDetector();
  SpinDetector(const SpinDetector &) = delete;
  SpinDetector &operator=(const SpinDetector &) = delete;

  /// That of the calling thread, which must be running a work-group.
  static SpinDetector &current();

  /// The running group has gone round a loop in which it may be waiting.
  void noteSpin();

  /// The group that runs, and the end of those that are still this thread's to run.
  uint64_t index, end;

private:
  Loop &groups;
  uint64_t spinningIndex = UINT64_MAX, spins = 0, firstSpinTime = 0;
  std::unique_ptr<ThreadPool::CompensationThread> compensation;
};

} // namespace dpcxx::runtime::cpu
