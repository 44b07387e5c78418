#pragma once

#include "toolchains/targets/cpu/processors.hpp"
#include "toolchains/targets/cpu/vectorizer/divergence.hpp"

namespace dpcxx::cpu {

/// Replaces the body of a kernel or a vector version by the code of a gang, which voids the
/// analysis.
void linearize(llvm::Function &, const Divergence &, const VectorUnit &);

} // namespace dpcxx::cpu
