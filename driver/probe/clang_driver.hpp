// Clang's driver library knows the host's headers and libraries and the meaning of every C++
// flag. Probing asks it for one command at a time; its own action graph never runs.
#pragma once

#include "phases/planning/request.hpp"
#include "support/diagnostic.hpp"
#include "support/llvm_programs.hpp"

#include <llvm/Support/Error.h>

namespace dpcxx {

/// The one command, program first, that `clang++` would run for these arguments.
llvm::Expected<Arguments> clangCommand(const Arguments &, std::vector<Diagnostic> &warnings);

/// What Clang's driver is given for these arguments, its own path first.
Arguments clangInvocation(const Arguments &);

} // namespace dpcxx
