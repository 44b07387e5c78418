// Turns the driver's own values into those of the public header.
#pragma once

#include "phases/graph/plan.hpp"
#include "support/diagnostic.hpp"

#include <dpcxx/driver.hpp>
#include <llvm/Support/Error.h>

namespace dpcxx {

driver::Diagnostic published(const Diagnostic &);
std::vector<driver::Diagnostic> published(llvm::Error);
driver::Node published(const Plan &, NodeId);

} // namespace dpcxx
