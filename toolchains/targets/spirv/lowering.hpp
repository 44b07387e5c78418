// From one image, or one compile's module, to the IR that both engines turn into SPIR-V.
#pragma once

#include "toolchains/device/passes/pass_list.hpp"
#include "toolchains/targets/spirv/debug_lines.hpp"

#include <llvm/Passes/OptimizationLevel.h>

namespace dpcxx::spirv {

struct LoweringOptions {
  /// The path of the device library.
  std::string library;
  bool fastMath = false;
  /// The module is one file's. It keeps its external functions and its calls of built-ins.
  bool relocatable = false;
  /// Receives the source positions that the IR marks. Without it, none are kept.
  Positions *positions = nullptr;
};

PassList lowering(const LoweringOptions &, llvm::TargetMachine &, llvm::OptimizationLevel);

} // namespace dpcxx::spirv
