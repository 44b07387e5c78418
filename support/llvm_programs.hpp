#pragma once

#include <string>

namespace dpcxx {

/// The folder of LLVM's own programs.
std::string llvmProgramFolder();

} // namespace dpcxx
