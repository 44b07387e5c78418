#pragma once

#include "toolchains/targets/cpu/processors.hpp"
#include "toolchains/targets/cpu/vectorizer/divergence.hpp"

namespace dpcxx::cpu {

/// How many times faster a gang should run than its work-items one after the other.
double estimateSpeedUp(const Divergence &, const VectorUnit &);

} // namespace dpcxx::cpu
