// Byte strings by key, in a folder that many builds share at once. An entry appears by renaming, is
// never changed in place, and carries a checksum. A fault in the folder may cost time but must not
// fail a build, so a damaged entry is a missing one and a failed write is not reported.
#pragma once

#include "support/descriptor.hpp"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/MemoryBuffer.h>

#include <memory>
#include <optional>
#include <string>

namespace dpcxx {

class DiskStore {
public:
  /// One section of the cache at `root`.
  DiskStore(llvm::StringRef root, llvm::StringRef section);

  /// A key that differs for any two different lists.
  static std::string keyOf(llvm::ArrayRef<std::string> parts);

  struct Entry {
    std::unique_ptr<llvm::MemoryBuffer> owner;
    /// Aligned as the start of an allocation is.
    llvm::StringRef bytes;
    uint64_t checksum = 0;
  };
  /// Counts as a use of the entry.
  std::optional<Entry> find(llvm::StringRef key) const;
  bool contains(llvm::StringRef key) const;
  /// Returns what `find` would, even if nothing could be written.
  Entry store(llvm::StringRef key, llvm::StringRef bytes) const;

  /// Waits for any other process that is making this entry, and then holds off the others until the
  /// result is destroyed. It only saves work. Fails if the folder cannot be written.
  llvm::Expected<Descriptor> lock(llvm::StringRef key) const;

  struct Usage {
    uint64_t files = 0, bytes = 0;
  };
  Usage usage() const;
  void clear() const;

  /// Removes the files of the sections that were used longest ago, down to `limit` bytes. Unless a
  /// large entry has been stored since, it looks at most once a minute.
  static void trim(llvm::StringRef root, llvm::ArrayRef<const char *> sections, uint64_t limit);

private:
  std::string pathOf(llvm::StringRef key) const { return folder + "/" + key.str(); }

  std::string root, folder;
};

} // namespace dpcxx
