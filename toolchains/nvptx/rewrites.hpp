// Last changes to optimised IR, for what LLVM's code generator or the CUDA driver handles badly.
#pragma once

#include <llvm/IR/Module.h>

namespace dpcxx::nvptx {

/// Copies small aligned structures 16 bytes at a time. LLVM would take 8.
void widenStructureCopies(llvm::Module &);

/// CUDA's `printf` knows only the lengths h, l and ll, and misreads all arguments after another.
void simplifyFormatLengths(llvm::Module &);

} // namespace dpcxx::nvptx
