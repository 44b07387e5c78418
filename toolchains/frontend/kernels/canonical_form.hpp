// Clang lays out and numbers a module in the order in which it happens to meet definitions, and
// that order changes with a precompiled header. The same source must give the same bytes.
#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Module.h>

namespace dpcxx::frontend {

using GlobalSet = llvm::SetVector<llvm::GlobalValue *>;

/// Adds `root` and all that it refers to, in an order that depends only on the code.
void addReachable(llvm::GlobalValue &root, GlobalSet &);

/// Equal for one entity in every file. It differs for static ones of one name in two files.
uint64_t programWideHash(const llvm::GlobalValue &);

/// Orders the globals by first use, and renumbers generated names to match.
void canonicalize(llvm::Module &);

/// Removes the raw positions that mean something only to the Clang that made the module.
void dropSourceLocations(llvm::Module &);

} // namespace dpcxx::frontend
