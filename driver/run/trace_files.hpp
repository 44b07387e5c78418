#pragma once

#include "driver/run/storage.hpp"
#include "phases/timing.hpp"

namespace dpcxx {

/// Writes what -ftime-trace asks for: a file for each result of the build, or for each pass.
llvm::Error writeTraces(const Request &, const Plan &, const Storage &, llvm::ArrayRef<TaskTiming>, TaskTiming::Clock::time_point origin);

} // namespace dpcxx
