// Adds optional barriers to a kernel, so that its work-items advance together as they do on a GPU.
//
// A barrier that all work-items reach only rules out orders in which they might have run, so it
// changes no result. It could hold up a wait, so a kernel that may hold a lock gets none. A copy of
// code is entered only after all work-items have voted for it, so estimates such as `Strides`
// decide on speed alone.
#pragma once

#include <llvm/IR/Function.h>

namespace dpcxx::cpu {

/// LLVM vectorises only innermost loops. Where it pays, this puts a sync point into a kernel's own
/// loop, so that the loop over the work-items ends up inside it. `prepareForRegions` must have run.
void runLoopsInLockstep(llvm::Function &kernel);

} // namespace dpcxx::cpu
