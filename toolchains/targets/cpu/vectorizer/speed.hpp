#pragma once

#include "toolchains/targets/cpu/processors.hpp"
#include "toolchains/targets/cpu/vectorizer/divergence.hpp"

namespace dpcxx::cpu {

/// How many times faster a gang should run than its work-items one after the other.
double estimateSpeedUp(const Divergence &, const VectorUnit &);

/// How many simple instructions the kernel's divisions, roots and math functions are worth.
unsigned slowWorkOf(const llvm::Function &kernel);

} // namespace dpcxx::cpu
