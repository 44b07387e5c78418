#pragma once

#include <llvm/IR/Module.h>

namespace dpcxx::spirv {

/// Leaves only the attributes, flags and metadata that SPIR-V can say. These are also the ones
/// that a translator of an older LLVM can read.
void keepOnlyExpressible(llvm::Module &, bool allowContraction);

} // namespace dpcxx::spirv
