#pragma once

#include <llvm/IR/Module.h>

namespace dpcxx::amdgpu {

/// On gfx1100 to gfx1102, LLVM 22 expands a trap into several blocks. If nothing follows the trap,
/// it then leaves the pseudo-instructions of later blocks unexpanded, and aborts (LLVM issue
/// 208912). This puts empty assembly after each trap, which the optimiser would remove again.
void padTraps(llvm::Module &);

} // namespace dpcxx::amdgpu
