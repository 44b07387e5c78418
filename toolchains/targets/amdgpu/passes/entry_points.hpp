#pragma once

#include <llvm/IR/Module.h>

namespace dpcxx::amdgpu {

/// Gives each kernel its parameters in the kernel argument segment, and its work-group sizes. That
/// segment is constant and shared by all work-items, so each gets a copy of the closure unless the
/// parameter is `readonly`.
void createEntryPoints(llvm::Module &);

} // namespace dpcxx::amdgpu
