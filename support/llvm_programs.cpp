#include "support/llvm_programs.hpp"

namespace dpcxx {

std::string llvmProgramFolder() { return DPCXX_LLVM_PROGRAM_FOLDER; }

} // namespace dpcxx
