// Math functions as plain arithmetic, without a branch or a table. A call would spill every vector
// register, and the library is slow on special values, and has no room under SYCL's tighter bounds.
//
// Each takes a `float` or `double` or a vector of them, and needs fused multiply-adds. Every
// operation is rounded as IEEE 754 says, so a result depends on nothing but the arguments.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace dpcxx::cpu {

/// `function` is the C name for `double`.
bool hasFormula(llvm::StringRef function, const llvm::Type &);
llvm::Value *emitFormula(llvm::IRBuilderBase &, llvm::StringRef function,
                         llvm::ArrayRef<llvm::Value *> arguments, bool mayApproximate);

} // namespace dpcxx::cpu
