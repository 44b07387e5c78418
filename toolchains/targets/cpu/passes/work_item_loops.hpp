#pragma once

#include <llvm/IR/Function.h>

namespace dpcxx::cpu {

/// Turns an entry point that runs one work-item into one that runs a whole work-group.
/// `prepareForRegions` must have run.
void buildWorkItemLoops(llvm::Function &kernel, bool optimize);

} // namespace dpcxx::cpu
