// Code for GPUs often has no barrier between a store and the load of a neighbour in the sub-group.
// A vectorised sub-group runs in lock step anyway. One that runs lane by lane gets the same order
// from a *step* on each side of whatever may write shared memory: all its work-items finish their
// earlier accesses, then all write, and only then does one go on. Those that do not write get a
// step before they next read.
#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

namespace dpcxx::cpu {

/// Adds the steps for volatile stores in any function, and inlines that into its kernels.
llvm::Error stepAroundVolatileStores(llvm::Module &);

/// Whether the kernel shows that it counts on its sub-groups: by their functions, or by those
/// steps.
bool needsLockStep(const llvm::Function &kernel);

/// For work-items that are not the lanes of their sub-group's vector.
void deriveLaneFromIndex(llvm::Function &kernel);

/// Adds the other steps to the kernels that need them and are not vectorised. A call that is not
/// inlined counts as one access.
void keepInLockStep(llvm::Module &);

} // namespace dpcxx::cpu
