#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

namespace dpcxx::spirv {

/// The function of the device library that prints a string which is no literal.
inline constexpr llvm::StringRef PrintStringName = "__dpcxx_print_string";

/// Turns C's `printf` into OpenCL's, which takes only literal strings and fewer conversions.
/// May add calls to that function.
llvm::Error lowerPrintf(llvm::Module &);

} // namespace dpcxx::spirv
