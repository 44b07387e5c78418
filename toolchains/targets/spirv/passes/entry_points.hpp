#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

namespace dpcxx::spirv {

/// Of the memory of local accessors.
inline constexpr uint64_t LocalMemoryAlignment = 128;

enum Parameter : unsigned { ClosureParameter, LaunchParameter, LocalMemoryParameter };

/// Wraps each kernel in the entry point that runtime/abi/spirv_entry.hpp describes.
llvm::Error buildEntryPoints(llvm::Module &);

/// Brings collectives into the entry points, and lowers the built-ins of local memory.
llvm::Error lowerKernelBuiltins(llvm::Module &);

/// How the names of a kernel's local variables begin.
std::string localVariableName(const llvm::Function &kernel);

} // namespace dpcxx::spirv
