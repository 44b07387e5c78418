// A GPU's built-ins come from our device library, which calls the vendor's.
#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

namespace dpcxx::gpu {

/// Also turns the math that GPUs have no instruction for into calls of that library.
llvm::Error linkOwnLibrary(llvm::Module &, llvm::StringRef path);

/// Reads the library only if the module lacks a function whose name has that prefix.
llvm::Error linkVendorLibrary(llvm::Module &, llvm::StringRef path, llvm::StringRef prefix);

/// Libraries ask for a setting by a call or a load of the global `name`. This replaces each by an
/// integer. The branches not taken go even from unoptimised code, because the architecture may lack
/// their instructions.
void answerSetting(llvm::Module &, llvm::StringRef name,
                   llvm::function_ref<uint64_t(const llvm::Instruction &)> answer);

/// Fails if the module calls a function that neither it nor the driver defines.
llvm::Error checkNothingIsUndefined(const llvm::Module &, llvm::StringRef vendor,
                                    llvm::ArrayRef<llvm::StringRef> suppliedByDriver = {});

} // namespace dpcxx::gpu
