#pragma once

#include "phases/request.hpp"

namespace dpcxx {

/// Runs a step in this process, for the driver that started or forked it.
int runWorker(const Arguments &step, const std::string &reportPath);

/// Runs a step in this process, for a user, and prints its diagnostics.
int runStepFromShell(const Arguments &step);

} // namespace dpcxx
