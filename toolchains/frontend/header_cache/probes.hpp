// What a run of Clang learnt from the file system, and whether it would learn the same again.
#pragma once

#include <llvm/ADT/StringSet.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <cstdint>
#include <string>
#include <vector>

namespace dpcxx::frontend {

/// A path that was tried, and what was there.
struct Probe {
  std::string path;
  /// The file type bits of the mode, or 0 if the path leads nowhere.
  uint32_t type = 0;
  /// The index of the first probe that found the same file, which `#pragma once` goes by.
  uint32_t firstAlias = 0;
  /// Hashes of a regular file's bytes, and of the inode, size and times that vouch for them. The
  /// stamp is 0 if the file was so new that another write could leave its times as they were.
  uint64_t contents = 0, stamp = 0;
  void fields(auto &message) { message(path, type, firstAlias, contents, stamp); }
};

/// Probes each path before Clang reads it, so that a header that changes meanwhile counts as
/// changed.
class ProbingFileSystem : public llvm::vfs::ProxyFileSystem {
public:
  ProbingFileSystem() : ProxyFileSystem(llvm::vfs::getRealFileSystem()) {}

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine &path) override;
  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine &path) override;

  std::vector<Probe> probes;

private:
  void note(const std::string &path);

  llvm::StringSet<> seen;
  llvm::DenseMap<llvm::sys::fs::UniqueID, uint32_t> aliases;
};

/// The paths of the probes that would now find something else.
std::vector<std::string> changedPaths(llvm::ArrayRef<Probe>);

} // namespace dpcxx::frontend
