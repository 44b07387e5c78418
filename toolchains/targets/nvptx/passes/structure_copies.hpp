#pragma once

#include <llvm/IR/Function.h>

namespace dpcxx::nvptx {

/// Copies structures and fills arrays of known size up to 16 bytes at a time. The width divides the
/// length and the alignments. In a small copy all loads come first, so its two sides may overlap.
///
/// LLVM would take 8 bytes at most, and wait for each load in turn. From 128 bytes on it has a loop
/// over bytes, which ptxas takes very long to unroll in full.
void widenStructureCopies(llvm::Function &);

} // namespace dpcxx::nvptx
