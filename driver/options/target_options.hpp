// Reads the options that choose targets, and those that are addressed to a target.
#pragma once

#include "phases/planning/request.hpp"
#include "support/diagnostic.hpp"

#include <llvm/Option/ArgList.h>
#include <llvm/Support/Error.h>

namespace dpcxx {

/// Needs the request's known targets, mode, sides and output.
llvm::Error readTargetOptions(const llvm::opt::ArgList &, bool fastMath, Request &,
                              std::vector<Diagnostic> &warnings);

} // namespace dpcxx
