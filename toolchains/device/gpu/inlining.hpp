// A call costs a GPU far more than code size does: it forces the closure and private arrays into
// memory, and hides address spaces.
#pragma once

#include <llvm/IR/Module.h>

namespace dpcxx::gpu {

/// Marks the built-ins, and functions with one caller, to be inlined.
void inlineWhereFree(llvm::Module &);

/// Brings the user's code into its kernels, where the origin of each pointer shows. The last pass
/// finds whether a kernel only reads its closure.
inline constexpr const char *Flattening =
    "always-inline,"
    "cgscc(inline,function(sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>)),"
    "globaldce,cgscc(function-attrs)";

} // namespace dpcxx::gpu
