// Last changes to optimised IR, for what LLVM's code generator or the CUDA driver handles badly.
#pragma once

#include <llvm/IR/Module.h>

namespace dpcxx::nvptx {

/// Copies small structures up to 16 bytes at a time, with all loads first. LLVM would take 8 bytes
/// at most, and wait for each load in turn.
void widenStructureCopies(llvm::Module &);

/// CUDA's `printf` knows only the lengths h, l and ll, and misreads all arguments after another.
void simplifyFormatLengths(llvm::Module &);

} // namespace dpcxx::nvptx
