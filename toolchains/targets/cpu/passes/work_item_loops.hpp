#pragma once

#include <llvm/IR/Function.h>
#include <llvm/Support/Error.h>

namespace dpcxx::cpu {

/// Turns an entry point that runs one work-item into one that runs a whole work-group.
/// `prepareForRegions` must have run.
llvm::Error buildWorkItemLoops(llvm::Function &kernel, bool optimize);

} // namespace dpcxx::cpu
