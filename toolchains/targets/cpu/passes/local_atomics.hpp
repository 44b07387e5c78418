#pragma once

#include <llvm/IR/Function.h>

namespace dpcxx::cpu {

/// One thread owns a work-group's local memory, so atomics that are known to be on it become
/// ordinary reads and writes. They are volatile, which keeps the work-items in sequence.
void unlockLocalAtomics(llvm::Function &kernel);

} // namespace dpcxx::cpu
