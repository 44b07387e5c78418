#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

namespace dpcxx::nvptx {

/// Takes from LLVM's output what would let ptxas give different code on another disk, or different
/// results when it compiles a kernel again.
std::string madeReproducible(llvm::StringRef ptx);

} // namespace dpcxx::nvptx
