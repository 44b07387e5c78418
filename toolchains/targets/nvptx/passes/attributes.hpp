// Function attributes that steer the inliner and the code generator.
#pragma once

#include "toolchains/targets/nvptx/machine.hpp"

namespace dpcxx::nvptx {

/// Makes the user's functions and the libraries' alike, for the architecture and fast math.
void retargetFunctions(llvm::Module &, const Settings &);

/// Marks the built-ins, and functions with one caller, to be inlined.
/// A call costs a GPU far more than code size does: it forces the closure and private arrays into
/// memory, and hides address spaces.
void inlineWhereFree(llvm::Module &);

} // namespace dpcxx::nvptx
