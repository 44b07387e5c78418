// The small passes that make device code fit for a CPU while it still runs one work-item.
#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

namespace dpcxx::cpu {

void allowFastMathInLibrary(llvm::Module &);

/// A call keeps a loop from being vectorised, so only large functions with several callers remain.
void markForInlining(llvm::Module &);

/// Clang takes every device function to hold a barrier, and the program to be no shared library.
/// The first stops being true once the barriers are in the entry points.
void dropDeviceAssumptions(llvm::Module &);

/// Each copy of a sync point would cost another loop over the work-items, whatever a pragma says.
void keepSyncPointsRolled(llvm::Function &kernel);

/// Loops give sync points their order, and show where a work-item spins. A `goto` into one must not
/// hide it.
llvm::Error fixIrreducibleLoops(llvm::Module &);

} // namespace dpcxx::cpu
