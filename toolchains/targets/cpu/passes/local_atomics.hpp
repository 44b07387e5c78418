#pragma once

#include <llvm/IR/Function.h>

namespace dpcxx::cpu {

/// One thread owns a work-group's local memory, and changes work-items only at sync points. So
/// atomic updates that are known to be on that memory become a read and a write. They are volatile,
/// which keeps the work-items in sequence.
void unlockLocalAtomics(llvm::Function &kernel);

} // namespace dpcxx::cpu
