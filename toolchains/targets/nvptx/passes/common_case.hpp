#pragma once

#include <llvm/IR/Function.h>

namespace dpcxx::nvptx {

/// Multi-dimensional accessors index with 64-bit strides that only the launch knows, where CUDA
/// code has 32-bit or constant ones. A kernel with such strides gets a second copy of its body, for
/// launches in which the strides and buffers fit 32 bits and rows of local memory are aligned for
/// wide accesses. The kernel's calls must have been inlined, but for the built-ins.
void specializeForCommonCase(llvm::Function &kernel);

} // namespace dpcxx::nvptx
