#pragma once

#include <llvm/IR/Function.h>

namespace dpcxx::nvptx {

/// Copies small structures up to 16 bytes at a time. LLVM would take 8 bytes at most, and wait for
/// each load in turn. The width divides the length and both alignments, and all loads come first,
/// so the two sides may overlap. Fills small arrays likewise, for which LLVM has a loop over bytes.
void widenStructureCopies(llvm::Function &);

} // namespace dpcxx::nvptx
