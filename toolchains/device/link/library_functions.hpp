// The functions that device code may call without a definition in any of the program's files.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace dpcxx {

/// Built-ins, intrinsics and the C library's functions that every target has. Each back end
/// reports the reserved names that it then fails to find.
bool isProvidedByTarget(llvm::StringRef symbol);

/// The standard library's ways to throw or to abort, such as `std::__throw_length_error`.
/// Post-link turns their calls into traps.
bool isFailureFunction(llvm::StringRef symbol);

} // namespace dpcxx
