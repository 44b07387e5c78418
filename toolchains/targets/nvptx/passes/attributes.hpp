// Function attributes that steer the inliner and the code generator.
#pragma once

#include "toolchains/targets/nvptx/machine.hpp"

namespace dpcxx::nvptx {

/// Makes the user's functions and the libraries' alike, for the architecture and fast math.
void retargetFunctions(llvm::Module &, const Settings &);

} // namespace dpcxx::nvptx
