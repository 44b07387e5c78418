#pragma once

#include "toolchains/device/gpu/entry_points.hpp"

namespace dpcxx::nvptx {

using enum gpu::Parameter;

/// Gives each kernel the real signature, and launch bounds if it requires a work-group size.
void createEntryPoints(llvm::Module &);

/// Replaces what a kernel's own code asks about its launch by parameters and required sizes.
void resolveLaunchQueries(llvm::Function &kernel);

} // namespace dpcxx::nvptx
