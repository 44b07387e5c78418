#pragma once

#include <llvm/Support/JSON.h>

#include <string>

namespace dpcxx {

/// Text as JSON can hold it: paths and names need not be UTF-8.
inline std::string jsonText(llvm::StringRef text) {
  return llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text);
}

} // namespace dpcxx
