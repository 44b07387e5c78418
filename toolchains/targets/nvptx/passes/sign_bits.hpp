// In IEEE 754 and in LLVM, negation and the absolute value change the sign bit and nothing else.
// PTX's `neg` and `abs` may give any NaN for a NaN. Arithmetic cannot tell, and takes them as free
// modifiers of an operand, so they stay there.
#pragma once

#include <llvm/IR/Function.h>

namespace dpcxx::nvptx {

/// Does those two on integers, wherever the bits of the result can be seen.
void maskVisibleSignBits(llvm::Function &);

} // namespace dpcxx::nvptx
