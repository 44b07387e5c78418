// One thread runs a work-group, so a work-item that spins keeps the one that it waits for from
// running. SYCL promises no progress to such waits, but GPUs give it and programs rely on that.
//
// A loop that may wait therefore yields to the other work-items. A yield waits for nobody and
// cannot change a result, but it is slow. So a loop that most likely ends by itself, as one that
// takes a lock whose holder is never suspended, is *patient*: it yields only after many iterations.
//
// A loop with a barrier lets its own work-group run anyway. It only tells the runtime now and then
// that it spins, so that other work-groups get started.
#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

namespace dpcxx::cpu {

/// In the order of how likely a loop is to wait for its own work-group.
enum class Spin {
  Never,
  /// It has a barrier, and may wait for another work-group.
  AtBarrier,
  /// It tries again until no other work-item comes between its read and its write.
  Retry,
  /// It draws tickets or walks through memory, and so advances without the others.
  Unlikely,
  /// It may write the same again and again, until another work-item has.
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
