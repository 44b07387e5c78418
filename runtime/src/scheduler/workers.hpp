// The threads that run host tasks, and that wait where a stream cannot.
#pragma once

#include <functional>

namespace dpcxx::runtime {

/// Threads start as they are needed, since a job may block for long.
void runOnWorker(std::function<void()> job);
/// Returns once no job is left but those that are calling this.
void waitForWorkers();

} // namespace dpcxx::runtime
