#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

namespace dpcxx::cpu {

/// The device library converts `half` with integer code, since it serves every processor. This puts
/// instructions in its place, in the functions whose processor has them.
void useHalfConversions(llvm::Module &, const llvm::TargetMachine &);

} // namespace dpcxx::cpu
