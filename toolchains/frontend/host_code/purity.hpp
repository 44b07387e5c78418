// Whether generating host code is a function of the module and the arguments, and has the object as
// its only effect. Only then can the object come from a cache.
#pragma once

#include "support/arguments.hpp"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/IR/Module.h>

#include <optional>

namespace dpcxx::frontend {

/// Clang's arguments, less those that only style messages. Nothing if one might read or write a
/// file or print, or puts the module into the object in a second form.
std::optional<Arguments> pureArguments(llvm::ArrayRef<std::string> clangArguments);

/// Whether its inline assembly has `.include` or `.incbin`.
bool includesFiles(const llvm::Module &);

} // namespace dpcxx::frontend
