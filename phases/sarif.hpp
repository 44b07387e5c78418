#pragma once

#include "phases/diagnostic.hpp"

namespace dpcxx {

/// One SARIF 2.1.0 document. A result's `properties.passes` lists the passes that gave it.
std::string renderSarif(const std::vector<Diagnostic> &);

} // namespace dpcxx
