#pragma once

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Path.h>

namespace dpcxx {

/// Whether the file is one of dpcxx's own SYCL headers, wherever they are installed.
inline bool isSyclHeader(llvm::StringRef path) {
  return llvm::is_contained(
      llvm::make_range(llvm::sys::path::begin(path), llvm::sys::path::end(path)), "dpcxx-sycl");
}

} // namespace dpcxx
