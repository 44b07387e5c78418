// Tells apart the versions of installed programs and libraries, for the keys of cached results.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <optional>
#include <string>

namespace dpcxx {

/// Bytes that change whenever one of the files does. Nothing if one is missing.
std::optional<std::string> identityOfFiles(llvm::ArrayRef<std::string> paths);

/// The library that holds this function in this process, which need not be the one that the program
/// was built with.
std::string libraryOf(const void *function);

} // namespace dpcxx
