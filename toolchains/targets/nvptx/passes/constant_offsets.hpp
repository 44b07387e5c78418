#pragma once

#include <llvm/IR/Function.h>

namespace dpcxx::nvptx {

/// Turns `(i + 1) * 2048` into `i * 2048 + 2048`. The code generator then finds that the rows of an
/// unrolled loop share one address, and gives each load a constant offset.
void exposeConstantOffsets(llvm::Function &);

} // namespace dpcxx::nvptx
