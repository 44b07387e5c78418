// Clang's driver library knows the host's headers and libraries and the meaning of every C++
// flag. Probing asks it for one command at a time; its own action graph never runs.
#pragma once

#include "phases/diagnostic.hpp"
#include "phases/request.hpp"

#include <llvm/Support/Error.h>

namespace dpcxx {

/// The one command, program first, that `clang++` would run for these arguments.
llvm::Expected<Arguments> clangCommand(const Arguments &, std::vector<Diagnostic> &warnings);

/// Prints the answer to an option such as -print-search-dirs on standard output.
llvm::Error answerClangQuery(const Arguments &);

/// The folder of LLVM's own programs.
std::string llvmProgramFolder();

} // namespace dpcxx
