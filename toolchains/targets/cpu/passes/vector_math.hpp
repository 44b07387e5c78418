#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

namespace dpcxx::cpu {

/// Device code has no `errno`, so the C library's math functions have no side effects.
void markMathPure(llvm::Module &);

/// Tells the vectoriser of glibc's vector math functions, which `-lm` links where they are needed.
void offerVectorMath(llvm::Function &, const llvm::TargetMachine &);

} // namespace dpcxx::cpu
