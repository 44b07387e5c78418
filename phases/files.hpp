// Whole-file input and output, with errors that name the file.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/MemoryBuffer.h>

#include <memory>

namespace dpcxx {

llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> readFile(llvm::StringRef path);

/// Writes in place, not by renaming: the path may name a file in memory. "-" is standard output.
llvm::Error writeFile(llvm::StringRef path, llvm::StringRef bytes);

/// Writes a new file and renames it, so that readers see the old contents or the new, never a part.
llvm::Error replaceFile(llvm::StringRef path, llvm::StringRef bytes, bool executable = false);

} // namespace dpcxx
