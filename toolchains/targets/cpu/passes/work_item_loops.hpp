#pragma once

#include <llvm/IR/Function.h>

namespace dpcxx::cpu {

struct MemoryNeeds {
  uint64_t itemStorage = 0;
  uint64_t privateMemory = 0;
};

/// Turns an entry point that runs one work-item into one that runs a whole work-group.
/// `prepareForRegions` must have run.
MemoryNeeds buildWorkItemLoops(llvm::Function &kernel, unsigned subGroupSize, bool optimize);

} // namespace dpcxx::cpu
