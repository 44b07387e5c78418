#pragma once

#include <string>
#include <vector>

namespace dpcxx {

/// Runs a step in this process, for the driver that started or forked it.
int runWorker(const std::vector<std::string> &step, const std::string &reportPath);

/// Runs a step for a user, and prints its diagnostics. As in a build, a crash becomes one of them.
int runStepFromShell(const std::vector<std::string> &step);

} // namespace dpcxx
