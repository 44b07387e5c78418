// A GPU takes two instructions for 64 bits, so the optimiser must leave 32-bit arithmetic narrow.
// The wrappers here return their argument, and only hide it from the optimiser.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace dpcxx::nvptx {

/// The layout to optimise with, in which 64-bit integers are not native.
llvm::DataLayout withoutNative64Bits(const llvm::DataLayout &);

/// The low 32 bits of a value, wrapped in a call. That keeps the optimiser from merging the
/// truncation with a later extension into 64-bit shifts or masks.
llvm::Value *emitNarrowValue(llvm::IRBuilderBase &, llvm::Value *wide);

/// The device library's `__dpcxx_nvptx_small` is such a wrapper, for ids and ranges. This tells the
/// optimiser that they are not negative: the runtime refuses a launch in which one exceeds INT_MAX.
void describeSmallValues(llvm::Module &);

void unwrapNarrowValues(llvm::Module &);

} // namespace dpcxx::nvptx
