// One thread owns a work-group's local memory, and changes work-items only at sync points. So an
// atomic update that is known to be on that memory can be a read and a write.
#pragma once

#include <llvm/IR/Function.h>

namespace dpcxx::cpu {

/// Narrows the scope of those updates to the thread, while their addresses still show what they
/// are.
void findLocalAtomics(llvm::Function &kernel);
/// Turns them into plain accesses, once the work-items of a gang do them one after the other.
void unlockLocalAtomics(llvm::Function &kernel);

} // namespace dpcxx::cpu
