#pragma once

#include "toolchains/targets/cpu/processors.hpp"
#include "toolchains/targets/cpu/vectorizer/divergence.hpp"

namespace dpcxx::cpu {

/// In simple instructions, for all the work-items of a gang.
struct Costs {
  double oneByOne = 0, asGang = 0;

  bool gains() const { return oneByOne >= std::max(asGang, 1.0); }
};
Costs estimateCosts(const Divergence &, const VectorUnit &,
                    llvm::function_ref<Costs(const llvm::Function &)> ofVectorVersion);

/// How many simple instructions the kernel's divisions, roots and math functions are worth.
unsigned slowWorkOf(const llvm::Function &kernel);

} // namespace dpcxx::cpu
