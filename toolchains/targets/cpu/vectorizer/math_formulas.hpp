// Exponentials and logarithms as plain arithmetic, without a branch or a table. A call would spill
// every vector register, and the library is slow on special values and near SYCL's bound of 3 ULP.
//
// Each takes a `float` or `double` or a vector of them, and needs fused multiply-adds. Every
// operation is rounded as IEEE 754 says, so a result depends on nothing but the argument.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace dpcxx::cpu {

enum class Base { E, Two };

llvm::Value *emitExponential(llvm::IRBuilderBase &, llvm::Value *x, Base);
llvm::Value *emitLogarithm(llvm::IRBuilderBase &, llvm::Value *x, Base);

} // namespace dpcxx::cpu
