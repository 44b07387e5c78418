// Adds meetings to a kernel, so that its work-items advance together as they do on a GPU.
#pragma once

#include <llvm/IR/Function.h>

namespace dpcxx::cpu {

/// LLVM vectorises only innermost loops. Where it pays, this puts a meeting into a kernel's own
/// loop, so that the loop over the work-items ends up inside it. `prepareForRegions` must have run.
void runLoopsInLockstep(llvm::Function &kernel);

} // namespace dpcxx::cpu
