// SPIR-V as an input of the device link.
#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

namespace dpcxx {

/// Makes a compile's module fit for SPIR-V, which has no attributes and few kinds of linkage:
/// those that the device link needs go into a table inside the module.
void prepareRelocatable(llvm::Module &);

/// Reads SPIR-V into a device module with the translator, and applies that table if it has one.
llvm::Expected<std::unique_ptr<llvm::Module>>
readSpirV(llvm::StringRef spirv, llvm::StringRef translatorPath, llvm::LLVMContext &);

} // namespace dpcxx
