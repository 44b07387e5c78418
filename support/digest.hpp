#pragma once

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

#include <string>

namespace dpcxx {

/// Sixteen hexadecimal digits.
inline std::string digest(llvm::StringRef bytes) {
  return llvm::utohexstr(llvm::xxh3_64bits(bytes), /*LowerCase=*/true, 16);
}

} // namespace dpcxx
