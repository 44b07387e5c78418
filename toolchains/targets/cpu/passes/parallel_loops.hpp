// A work-item loop is marked parallel, so LLVM's vectoriser computes no dependences for it. That
// is right between iterations. But it also asks for those dependences before it merges strided
// accesses into an interleave group, which moves each load up to the group's first and each store
// down to its last. Finding none, it moves them past aliasing accesses of the same work-item. All
// else that it does keeps the order of an iteration's accesses.
#pragma once

#include <llvm/IR/Function.h>

namespace dpcxx::cpu {

/// Takes the mark from each loop unless no possible interleave group would reorder two accesses
/// that may alias. The vectoriser then treats it as any other loop, and must run next.
void checkParallelLoops(llvm::Function &);

} // namespace dpcxx::cpu
