#pragma once

#include <llvm/IR/Module.h>

namespace dpcxx::nvptx {

/// Makes kernels begin by waiting for the one before them in their stream, and tells the runtime.
/// The GPU can then set up a launch while the last one ends. Needs sm_90.
void allowEarlyStart(llvm::Module &);

} // namespace dpcxx::nvptx
