// Adds the meetings that code written for a GPU takes for granted.
#pragma once

#include <llvm/Analysis/LoopInfo.h>

namespace dpcxx::cpu {

/// A work-item that holds a lock must not be stopped for others that spin on it.
bool mayHoldLock(llvm::Function &kernel, const llvm::LoopInfo &, bool countVolatile);

/// Old GPU code ends a reduction with volatile accesses in place of sub-group barriers.
void synchronizeVolatileStores(llvm::Function &kernel);

/// Lets other work-items run while one is in a loop that may be waiting for them.
void yieldInSpinLoops(llvm::Function &kernel);

} // namespace dpcxx::cpu
