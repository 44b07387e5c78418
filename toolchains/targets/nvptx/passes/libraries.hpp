#pragma once

#include "toolchains/targets/nvptx/machine.hpp"

namespace dpcxx::nvptx {

/// Links our device library and the toolkit's libdevice, and specialises both for the settings.
llvm::Error linkLibraries(llvm::Module &, llvm::StringRef library, llvm::StringRef libdevice,
                          const Settings &);

} // namespace dpcxx::nvptx
