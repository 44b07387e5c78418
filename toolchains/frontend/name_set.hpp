#pragma once

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/xxhash.h>

#include <vector>

namespace dpcxx::frontend {

/// A set of identifiers, as sorted hashes.
struct NameSet {
  void insert(llvm::StringRef name) { hashes.push_back(llvm::xxh3_64bits(name)); }
  /// To be called between the last `insert` and the first `contains`.
  void sort() {
    llvm::sort(hashes);
    hashes.erase(llvm::unique(hashes), hashes.end());
  }
  bool contains(llvm::StringRef name) const {
    return llvm::binary_search(hashes, llvm::xxh3_64bits(name));
  }

  std::vector<uint64_t> hashes;
  void fields(auto &message) { message(hashes); }
};

} // namespace dpcxx::frontend
