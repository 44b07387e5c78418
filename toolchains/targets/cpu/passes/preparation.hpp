// The small passes that make device code fit for a CPU while it still runs one work-item.
#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

namespace dpcxx::cpu {

void allowFastMathInLibrary(llvm::Module &);

/// Clang takes every device function to hold a barrier, and the program to be no shared library.
/// The first stops being true once the barriers are in the entry points.
void dropDeviceAssumptions(llvm::Module &);

/// Keeps loops from being unrolled, whatever a pragma says, where each copy of a call would cost
/// more local memory, or another place to stop and resume.
void keepCallsSingle(llvm::Module &);

/// Loops give blocks their order, and show where a work-item spins. A `goto` into one must not hide
/// it.
llvm::Error fixIrreducibleLoops(llvm::Module &);

} // namespace dpcxx::cpu
