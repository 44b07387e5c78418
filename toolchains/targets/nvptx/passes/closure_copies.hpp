#pragma once

#include <llvm/IR/Function.h>

namespace dpcxx::nvptx {

/// Passing a captured structure by value copies it to every work-item's stack. Where nothing
/// changes the copy, this reads the closure instead.
void readClosureInPlace(llvm::Function &kernel);

} // namespace dpcxx::nvptx
