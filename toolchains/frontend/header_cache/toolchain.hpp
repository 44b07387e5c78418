// The part of a compile's flags that the cached headers are built with: no project's macros,
// folders, warnings or file names, so that projects share entries.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <string>
#include <vector>

namespace dpcxx::frontend {

class HeaderToolchain {
public:
  explicit HeaderToolchain(llvm::ArrayRef<std::string> compileArguments);

  /// Whether the path lies in a folder of the standard library, the C library or dpcxx.
  bool owns(llvm::StringRef path) const;
  /// Whether the path is dpcxx's own <sycl/sycl.hpp>.
  bool isSyclHeader(llvm::StringRef path) const;
  /// Changes with the arguments, with Clang and with the format of entries.
  std::string key() const;

  std::vector<std::string> arguments;
  std::vector<std::string> folders;
};

/// Whether programs define this reserved name to configure the C or C++ library.
bool isLibrarySetting(llvm::StringRef macro);

} // namespace dpcxx::frontend
