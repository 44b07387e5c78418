// The folder of entries, which many builds share at once. An entry appears by renaming and is never
// changed, and a lock only saves builds from making the same entry side by side.
#pragma once

#include "toolchains/frontend/header_cache/entry.hpp"

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/raw_ostream.h>

namespace dpcxx::frontend {

class HeaderStore {
public:
  /// Sees only the entries for `key`.
  HeaderStore(llvm::StringRef cacheFolder, std::string key);

  /// The first valid entry that `fits`.
  std::optional<HeaderEntry> find(llvm::function_ref<bool(const Manifest &)> fits) const;

  /// Waits for any other process that is making this variant, and then holds off the others until
  /// the store is destroyed or the process ends. Fails if the folder cannot be written.
  llvm::Error lock(llvm::StringRef variant);

  /// A failure only costs the next build time, so it is not reported.
  void save(llvm::StringRef variant, llvm::StringRef bytes) const;

private:
  std::string pathOf(llvm::StringRef variant, llvm::StringRef extension) const;

  std::string folder, key;
  std::unique_ptr<llvm::raw_fd_ostream> lockFile;
};

} // namespace dpcxx::frontend
