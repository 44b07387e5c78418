// An entry of the header cache: <sycl/sycl.hpp> precompiled for one set of flags, with a manifest
// of everything outside those flags that could have changed it.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/FileSystem/UniqueID.h>
#include <llvm/Support/MemoryBuffer.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace dpcxx::frontend {

/// A path that the header search tried, and what was there.
struct Probe {
  static constexpr int64_t Missing = -1, Directory = -2;
  static Probe of(llvm::StringRef path, llvm::sys::fs::UniqueID *identity = nullptr);

  std::string path;
  /// A file's size, or one of the values above.
  int64_t size = Missing;
  int64_t modificationTime = 0;
  /// The probes of the headers that this one includes.
  std::vector<uint32_t> includes;
  void fields(auto &archive) { archive(path, size, modificationTime, includes); }
};

struct Manifest {
  /// The -D and -U options that reached the headers, as "Dname=value" and "Uname".
  std::vector<std::string> macros;
  /// Sorted hashes of every identifier that the preprocessor saw. No other macro can matter.
  std::vector<uint64_t> words;
  /// What `#include` and `__has_include` asked for.
  std::vector<std::string> includedNames;
  std::vector<Probe> probes;
  /// As `DependencyRecorder` writes them.
  std::string dependencies;
  void fields(auto &archive) { archive(macros, words, includedNames, probes, dependencies); }

  static uint64_t hashOf(llvm::StringRef word);
  bool mentions(llvm::StringRef word) const;
};

class HeaderEntry {
public:
  /// The bytes of an entry's file.
  static std::string encode(llvm::StringRef precompiled, Manifest &);
  /// Empty if the manifest cannot be read.
  static std::optional<HeaderEntry> decode(std::unique_ptr<llvm::MemoryBuffer>);

  /// Whether the bytes are undamaged and every probe finds what it found before.
  bool validate();
  /// The probe of a cached header; needs `validate`.
  std::optional<uint32_t> probeOf(llvm::sys::fs::UniqueID) const;

  Manifest manifest;
  llvm::StringRef precompiled;

private:
  std::unique_ptr<llvm::MemoryBuffer> file;
  llvm::DenseMap<llvm::sys::fs::UniqueID, uint32_t> probesByIdentity;
};

} // namespace dpcxx::frontend
