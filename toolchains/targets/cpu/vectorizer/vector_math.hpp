#pragma once

#include "toolchains/targets/cpu/processors.hpp"

#include <llvm/IR/IRBuilder.h>

namespace dpcxx::cpu {

/// Device code has no `errno`, so the C library's math functions have no side effects.
void markMathPure(llvm::Module &);

/// Whether this calls a function that glibc has for vectors, within SYCL's bound on the error.
bool hasVectorMath(const llvm::Instruction &, const VectorUnit &);
/// The same for vectors of any length. `-lm` links the library where it is needed.
llvm::Value *callVectorMath(llvm::IRBuilder<> &, const llvm::CallInst &,
                            llvm::ArrayRef<llvm::Value *> arguments, const VectorUnit &);

} // namespace dpcxx::cpu
