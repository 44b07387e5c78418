#pragma once

#include <string>
#include <vector>

namespace dpcxx {

/// Runs a step in this process, for the driver that started or forked it.
int runWorker(const std::vector<std::string> &step, const std::string &reportPath);

/// Runs a step in this process, for a user, and prints its diagnostics.
int runStepFromShell(const std::vector<std::string> &step);

} // namespace dpcxx
