#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

namespace dpcxx::gpu {

/// Gives each `__dpcxx_local_allocate` static shared memory, of which a kernel may declare
/// `staticLimit` bytes, or a place in its kernel's spill area (runtime/abi/gpu_kernel.hpp), and
/// states the size of that area. `dynamicSize` emits the size of the launch's dynamic shared
/// memory.
llvm::Error
allocateLocalMemory(llvm::Module &, uint64_t staticLimit,
                    llvm::function_ref<llvm::Value *(llvm::IRBuilderBase &)> dynamicSize);

} // namespace dpcxx::gpu
