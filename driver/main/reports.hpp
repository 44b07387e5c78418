// The commands that describe dpcxx and its surroundings instead of building.
#pragma once

#include "driver/probe/probe.hpp"

namespace dpcxx {

std::string helpText();
std::string versionText(const Request &);
std::string doctorText(const Request &, const Prefix &);

/// `dpcxx cache [show|clear]`.
llvm::Expected<std::string> runCacheCommand(const Arguments &);

} // namespace dpcxx
