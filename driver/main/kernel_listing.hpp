#pragma once

#include "phases/request.hpp"

#include <llvm/Support/Error.h>

namespace dpcxx {

/// `dpcxx kernels [--json] ARGUMENTS...`: the kernels of the sources, as a table or as JSON.
llvm::Expected<std::string> runKernelsCommand(Arguments);

} // namespace dpcxx
