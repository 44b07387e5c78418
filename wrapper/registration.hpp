// The offload wrapper: a host module that holds finished images and registers them at start-up.
#pragma once

#include "wrapper/linked_image.hpp"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Error.h>

namespace llvm {
class Module;
} // namespace llvm

namespace dpcxx {

/// Adds the tables of runtime/abi/image_table.hpp, and marks the units as finished.
void addRegistration(llvm::Module &, llvm::ArrayRef<LinkedImage>,
                     llvm::ArrayRef<std::string> unitIds);

} // namespace dpcxx
