// The entry points that runtime/abi/gpu_kernel.hpp describes.
#pragma once

#include "wrapper/kernel_record.hpp"

#include <llvm/IR/Module.h>

namespace dpcxx::gpu {

inline constexpr unsigned GlobalAddressSpace = 1, SharedAddressSpace = 3;
enum Parameter : unsigned { Closure, Launch, Grid };

uint64_t parameterBytes(const KernelRecord &);

/// Says how a parameter's bytes are passed, and returns their generic address.
using ParameterReceiver =
    llvm::function_ref<llvm::Value *(llvm::Argument &, llvm::Type *bytes, llvm::Align)>;

/// Replaces the kernel by one whose three parameters point into `addressSpace`.
llvm::Function &createEntryPoint(llvm::Function &kernel, llvm::CallingConv::ID,
                                 unsigned addressSpace, ParameterReceiver);

/// Whether the kernel requires a work-group size that a GPU can have. Any other is for another
/// device: the runtime refuses to launch it here.
bool hasLaunchBounds(const KernelRecord &);

/// Whether the device library asks for a kernel's `GridPart` through this function.
bool readsGridPart(const llvm::Function &);

/// Replaces the kernel's own calls of those functions by loads from its parameter.
void resolveGridQueries(llvm::Function &kernel);

} // namespace dpcxx::gpu
