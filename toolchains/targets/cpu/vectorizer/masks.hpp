#pragma once

#include <llvm/IR/Function.h>

namespace dpcxx::cpu {

/// For processors without mask registers. There the code generator keeps a vector of booleans in
/// whichever integers fill half a register, and converts it in each block that uses it. This pass
/// keeps them in integers of 32 bits, the form that comparisons give and that blends take.
void widenMasks(llvm::Function &);

} // namespace dpcxx::cpu
