// One thread runs a work-group, so a work-item that spins keeps the one that it waits for from
// running. SYCL promises no progress to such waits, but GPUs give it and programs rely on that.
//
// A loop that may wait therefore yields to the other work-items before each further iteration. A
// yield waits for nobody and cannot change a result, but it makes the kernel slow. So a loop that
// only takes a lock gets none as long as the holder is never suspended: that takes a yield, a sync
// point, or the end of a region, which `planRegions` sees to.
#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Support/Error.h>

namespace dpcxx::cpu {

/// Adds the yields, and inlines the functions that get one into their kernels.
llvm::Error yieldInSpinLoops(llvm::Module &);

/// The headers of the loops that try to take a lock.
std::vector<llvm::BasicBlock *> lockLoopsOf(llvm::Function &);
bool mayTakeLock(const llvm::AtomicRMWInst &);

/// Errs towards true. Barriers that only make the code faster must not be added then.
bool mayHoldLock(llvm::Function &kernel, const llvm::LoopInfo &, bool countVolatile);

} // namespace dpcxx::cpu
