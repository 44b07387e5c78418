// A PTX kernel takes its closure, an `abi::LaunchInfo` and an `abi::GridPart`, all by value. Its
// local accessors lie in dynamic shared memory.
#pragma once

#include "wrapper/kernel_record.hpp"

#include <llvm/IR/Module.h>

namespace dpcxx::nvptx {

inline constexpr unsigned GlobalAddressSpace = 1, SharedAddressSpace = 3;
enum Parameter : unsigned { Closure, Launch, Grid };

uint64_t parameterBytes(const KernelRecord &);

/// Gives each kernel the real signature, and launch bounds if it requires a work-group size.
void createEntryPoints(llvm::Module &);

/// Whether the device library asks for a kernel's `GridPart` through this function.
bool readsGridPart(const llvm::Function &);

/// Replaces what a kernel's own code asks about its launch by parameters and required sizes.
void resolveLaunchQueries(llvm::Function &kernel);

} // namespace dpcxx::nvptx
