// Whether generating host code is a function of the module and the arguments, and has the object as
// its only effect. Only then can the object come from a cache.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/IR/Module.h>

#include <string>

namespace dpcxx::frontend {

/// False for any of Clang's arguments that might read or write a file or print, and for those that
/// put the module or its data into the object in a second form.
bool arePure(llvm::ArrayRef<std::string> clangArguments);

/// Whether its inline assembly has `.include` or `.incbin`.
bool includesFiles(const llvm::Module &);

} // namespace dpcxx::frontend
