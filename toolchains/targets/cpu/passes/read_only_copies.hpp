#pragma once

#include <llvm/IR/Function.h>

namespace dpcxx::cpu {

/// Each work-item has its own closure, and may pass parts of it by value. Where such a copy is only
/// read, this reads the kernel's argument instead, which never changes. LLVM would first split the
/// copy, and then keep each part that is indexed by a variable.
void dropReadOnlyCopies(llvm::Function &kernel);

} // namespace dpcxx::cpu
