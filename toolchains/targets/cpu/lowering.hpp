// From an image, with its device library linked in, to a module for LLVM's code generator.
#pragma once

#include "toolchains/device/passes/pass_list.hpp"

#include <optional>

namespace dpcxx::cpu {

struct LoweringOptions {
  bool fastMath = false;
  /// The result is to be linked with other files, so its functions have one version only.
  bool relocatable = false;
  std::optional<unsigned> inlineThreshold;
};

/// The image decides on optimisation, sanitizers and coverage. The machine must outlive the list.
PassList loweringFor(const llvm::Module &image, llvm::TargetMachine &, const LoweringOptions &);

} // namespace dpcxx::cpu
