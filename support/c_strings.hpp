#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <string>
#include <vector>

namespace dpcxx {

/// A command as LLVM and Clang take it. The result points into the words.
inline std::vector<const char *> cStringsOf(llvm::ArrayRef<std::string> words) {
  std::vector<const char *> pointers;
  for (const std::string &word : words)
    pointers.push_back(word.c_str());
  return pointers;
}

} // namespace dpcxx
