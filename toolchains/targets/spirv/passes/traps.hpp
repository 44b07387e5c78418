#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

namespace dpcxx::spirv {

/// OpenCL has no trap, so each becomes a store that tells the host. This comes after optimising,
/// which makes use of a trap being rare and final.
llvm::Error lowerTraps(llvm::Module &);

} // namespace dpcxx::spirv
