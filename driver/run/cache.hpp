// The folder of reusable results. No fault in it may fail a build or change a result, so its
// operations report nothing.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <optional>
#include <string>
#include <vector>

namespace dpcxx {

struct Cache {
  enum class Reuse { Nothing, Headers, All };
  Reuse reuse = Reuse::Nothing;
  std::string folder;
  uint64_t sizeLimit = 0;

  /// Reads DPCXX_CACHE, DPCXX_CACHE_DIR and DPCXX_CACHE_SIZE_MB, and touches no file.
  static llvm::Expected<Cache> fromEnvironment();

  /// Creates the folder. Returns why the cache cannot be used, or nothing if it can.
  std::string open() const;

  std::optional<std::string> findImage(llvm::StringRef key) const;
  void storeImage(llvm::StringRef key, llvm::StringRef bytes) const;

  struct Section {
    std::string name;
    uint64_t files = 0, bytes = 0;
  };
  std::vector<Section> sections() const;
  /// Removes the least recently used files beyond the size limit.
  void trim() const;
  void clear() const;
};

} // namespace dpcxx
