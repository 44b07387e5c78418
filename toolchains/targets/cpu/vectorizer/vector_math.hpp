// The math functions whose results are not exact. Their implementations round differently, so
// within a version of a kernel each function has only one: for lanes, for uniform values, for
// constants, and in functions that are not inlined.
#pragma once

#include "toolchains/targets/cpu/processors.hpp"

#include <llvm/IR/IRBuilder.h>

namespace dpcxx::cpu {

/// Device code has no `errno`, so the C library's math functions have no side effects.
void markMathPure(llvm::Module &);

bool isMath(const llvm::Instruction &);

/// Keeps LLVM from computing or rewriting the calls, unless they allow approximations.
void hideMathFromFolding(llvm::Module &);

enum class VectorMath {
  None,
  /// Plain arithmetic.
  Formula,
  /// glibc's libmvec, which `-lm` links where it is needed.
  Library
};
/// What there is for vectors in place of this call, within SYCL's bound on the error.
VectorMath vectorMathFor(const llvm::Instruction &, const VectorUnit &);
/// The arguments are vectors of any length.
llvm::Value *callVectorMath(llvm::IRBuilderBase &, const llvm::CallInst &,
                            llvm::ArrayRef<llvm::Value *> arguments, const VectorUnit &);

/// Gives the calls that have stayed scalar the implementation that vectors have.
void lowerScalarMath(llvm::Function &, const VectorUnit &);

} // namespace dpcxx::cpu
