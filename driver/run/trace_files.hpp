#pragma once

#include "phases/planning/request.hpp"
#include "phases/views/timing.hpp"

namespace dpcxx {

/// Writes what -ftime-trace asks for: a file for each result of the build, or for each pass.
llvm::Error writeTraces(const Request &, const Plan &, llvm::ArrayRef<TaskTiming>,
                        TaskTiming::Clock::time_point origin);

} // namespace dpcxx
