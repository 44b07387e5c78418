#pragma once

#include "runtime/src/backends/backend.hpp"

namespace dpcxx::runtime::cpu {

std::unique_ptr<Stream> createStream();

/// Calls `std::free` once the commands that are in streams now have run.
void freeAfterPendingCommands(void *);

} // namespace dpcxx::runtime::cpu
