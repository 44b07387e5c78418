// The threads that run host tasks, and that wait where a stream cannot.
#pragma once

#include <functional>

namespace dpcxx::runtime {

/// Every job gets a thread in the end, even if all the running ones wait for it. It starts in the
/// default floating-point environment.
void runOnWorker(std::function<void()> job);
/// Whether no job is left but the caller's own.
bool areWorkersIdle();

} // namespace dpcxx::runtime
