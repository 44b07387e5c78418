#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

namespace dpcxx::nvptx {

/// Gives each `__dpcxx_local_allocate` static shared memory, or a place in its kernel's spill area
/// (runtime/abi/cuda_kernel.hpp), and states the size of that area.
llvm::Error allocateLocalMemory(llvm::Module &);

} // namespace dpcxx::nvptx
