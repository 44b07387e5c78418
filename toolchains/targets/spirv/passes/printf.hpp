#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

namespace dpcxx::spirv {

/// Turns C's `printf` into OpenCL's, which takes only literal strings and fewer conversions.
/// May add calls to the device library.
llvm::Error lowerPrintf(llvm::Module &);

} // namespace dpcxx::spirv
