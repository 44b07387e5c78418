// Attributes and metadata that steer the code generator.
#pragma once

#include "phases/steps/code_generation.hpp"

#include <llvm/IR/Module.h>

namespace dpcxx::amdgpu {

/// Makes the user's functions and the libraries' alike, so that each can be inlined into any other
/// and takes its processor from the target machine.
void retargetFunctions(llvm::Module &, const step::Relaxations &);

/// Allows `float` division and square roots the errors of OpenCL, where the user has.
void relaxPrecision(llvm::Module &, const step::Relaxations &);

/// Lets floating-point atomics be single instructions, which on some processors flush denormals
/// and do nothing to the host's memory. LLVM otherwise makes compare-exchange loops there.
void allowUnsafeFloatAtomics(llvm::Module &);

} // namespace dpcxx::amdgpu
