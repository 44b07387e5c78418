#pragma once

#include "phases/graph/node.hpp"

namespace dpcxx {

/// The cause behind a linker's page of undefined symbols; null if it is unknown.
const char *causeOfLinkErrors(const Node &, llvm::StringRef errors);

} // namespace dpcxx
