// One thread runs a work-group, so a work-item that spins keeps the one that it waits for from
// running. SYCL promises no progress to such waits, but GPUs give it and programs rely on that.
//
// A loop that may wait therefore yields to the other work-items before each further iteration. A
// yield waits for nobody and cannot change a result, but it makes the kernel slow. So a loop that
// only takes a lock gets none as long as the holder is never suspended: that takes a yield or a
// sync point of the sub-group.
#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

namespace dpcxx::cpu {

/// In the order of how likely a loop is to wait.
enum class Spin {
  Never,
  /// It tries again until no other work-item comes between its read and its write.
  Retry,
  /// It depends on other work-items, but seems to advance without them.
  Unlikely,
  ForLock,
  ForValue
};

/// Inlines the functions that may wait into their kernels, with yields, and notes `spinOf` each
/// kernel.
llvm::Error findSpinLoops(llvm::Module &);
Spin spinOf(const llvm::Function &kernel);

/// Adds the yields to the kernels' own loops, once those have all their other sync points.
void yieldInSpinLoops(llvm::Module &);

} // namespace dpcxx::cpu
