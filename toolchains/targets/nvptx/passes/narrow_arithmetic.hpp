// A GPU takes two instructions for 64 bits, so the optimiser must leave 32-bit arithmetic narrow.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace dpcxx::nvptx {

/// The layout to optimise with, in which 64-bit integers are not native.
llvm::DataLayout withoutNative64Bits(const llvm::DataLayout &);

/// The low 32 bits of a value, wrapped in a call. That keeps the optimiser from merging the
/// truncation with a later extension into 64-bit shifts or masks.
llvm::Value *emitNarrowValue(llvm::IRBuilderBase &, llvm::Value *wide);

/// The device library's `__dpcxx_nvptx_small` is such a wrapper, for values that are not negative.
void describeSmallValues(llvm::Module &);

void unwrapNarrowValues(llvm::Module &);

} // namespace dpcxx::nvptx
