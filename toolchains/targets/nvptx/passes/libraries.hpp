#pragma once

#include "toolchains/targets/nvptx/machine.hpp"

namespace dpcxx::nvptx {

/// Links our device library and the toolkit's libdevice, and specialises both for the settings.
llvm::Error linkLibraries(llvm::Module &, llvm::StringRef library, llvm::StringRef libdevice,
                          const Settings &);

/// Fails if the module calls a function that neither it nor the driver defines.
llvm::Error checkNothingIsUndefined(const llvm::Module &);

} // namespace dpcxx::nvptx
