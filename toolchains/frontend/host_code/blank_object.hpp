// Editing a kernel changes a fat object's package, its unit's id and its kernels' symbols, but
// seldom its host code. So that is generated with blanks in their place, and they are filled into
// the object.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

#include <string>

namespace dpcxx::frontend {

/// Holds the bytes of `SymbolText`, and nothing else.
inline constexpr llvm::StringLiteral SymbolTextSection = ".rodata.dpcxx.symbols";

bool canFillBlanks(const llvm::Triple &);

void embedBlankPackage(llvm::Module &host);

/// The package and the id are empty if the module had no blank package.
llvm::Error fillBlanks(std::string &object, llvm::StringRef symbolText, llvm::StringRef package,
                       llvm::StringRef unitId);

} // namespace dpcxx::frontend
