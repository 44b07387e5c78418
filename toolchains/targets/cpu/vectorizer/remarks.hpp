// What `-Rpass-missed=cpu-vectorize` prints.
#pragma once

#include "toolchains/targets/cpu/processors.hpp"
#include "toolchains/targets/cpu/vectorizer/divergence.hpp"

namespace dpcxx::cpu {

void remarkOnKernel(const llvm::Function &, llvm::StringRef reason);

/// On each that runs lane by lane. `reasonFor` says why a call has no vector version.
void remarkOnInstructions(const Divergence &, const VectorUnit &,
                          llvm::function_ref<llvm::StringRef(const llvm::CallInst &)> reasonFor);

} // namespace dpcxx::cpu
