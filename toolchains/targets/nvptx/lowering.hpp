// From one image to the assembly that ptxas and the CUDA driver take.
#pragma once

#include "toolchains/device/passes/pass_list.hpp"
#include "toolchains/targets/nvptx/machine.hpp"

#include <optional>

namespace dpcxx::nvptx {

struct LoweringOptions {
  Settings settings;
  /// The paths of our device library and the toolkit's.
  std::string library, libdevice;
  std::optional<unsigned> inlineThreshold;
  /// The module is one file's, and keeps its external functions.
  bool relocatable = false;
};

/// Like nvcc, it has only one level of optimisation.
PassList lowering(const LoweringOptions &, llvm::TargetMachine &, bool optimize);

llvm::Expected<std::string> compileToPtx(llvm::Module &, const LoweringOptions &);

} // namespace dpcxx::nvptx
