// A pack is a message with a list of byte strings. It carries what is counted only at run time,
// such as the images of a split, between steps. It never outlives a build.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <string>
#include <vector>

namespace dpcxx {

std::string writePack(llvm::ArrayRef<std::string> elements);

/// The results point into `bytes`.
llvm::Expected<std::vector<llvm::StringRef>> readPack(llvm::StringRef bytes);
llvm::Expected<std::vector<std::string>> readPackFile(llvm::StringRef path);

} // namespace dpcxx
