// From one image to AMDGPU machine code.
#pragma once

#include "phases/steps/code_generation.hpp"
#include "toolchains/targets/amdgpu/target_id.hpp"

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

namespace dpcxx::amdgpu {

struct LoweringOptions {
  TargetId target;
  step::CodeGeneration generation;
  /// The paths of ROCm's libraries for math and for the kernel's environment.
  std::string ocml, ockl;
};

/// An object file, or assembly if the module is relocatable.
llvm::Expected<std::string> compile(llvm::Module &, const LoweringOptions &);

} // namespace dpcxx::amdgpu
