#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>
#include <llvm/Target/TargetMachine.h>

namespace dpcxx::spirv {

/// Gives the module to the machine, and removes what SPIR-V cannot hold or would be slow with.
void prepareModule(llvm::Module &, const llvm::TargetMachine &);

/// Tells the optimiser what it may assume of the device library's functions and of instructions.
void describeBuiltins(llvm::Module &);

/// The optimiser would inline these anyway, but only after it has simplified each. A kernel's body
/// would then be simplified again in every wrapper around it.
void markSoleCallsForInlining(llvm::Module &);

llvm::Error checkNothingIsUndefined(llvm::Module &);

} // namespace dpcxx::spirv
