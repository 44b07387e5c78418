// How a worker hands its diagnostics to the driver.
#pragma once

#include "support/diagnostic.hpp"

#include <llvm/ADT/StringRef.h>

namespace dpcxx {

std::string encodeDiagnostics(const std::vector<Diagnostic> &);
/// Empty if the worker died before it had written them.
std::vector<Diagnostic> decodeDiagnostics(llvm::StringRef);

} // namespace dpcxx
