#include "toolchains/frontend/header_cache/probes.hpp"

#include <llvm/ADT/StableHashing.h>
#include <llvm/Support/xxhash.h>

#include <sys/stat.h>

namespace dpcxx::frontend {

using Aliases = llvm::DenseMap<llvm::sys::fs::UniqueID, uint32_t>;

/// The coarsest times that a file system keeps.
constexpr time_t TimeResolution = 2;

/// Reads the file only if `before` does not vouch for it.
static Probe probe(const std::string &path, uint32_t index, Aliases &aliases, const Probe *before) {
  struct stat status;
  if (stat(path.c_str(), &status) != 0)
    return {.path = path};
  Probe found{.path = path,
              .type = status.st_mode & S_IFMT,
              .firstAlias =
                  aliases.try_emplace({status.st_dev, status.st_ino}, index).first->second};
  if (!S_ISREG(status.st_mode))
    return found;
  if (status.st_ctim.tv_sec + TimeResolution < time(nullptr))
    found.stamp = llvm::stable_hash_combine(
        llvm::stable_hash_combine(status.st_dev, status.st_ino, status.st_size),
        status.st_ctim.tv_sec, status.st_ctim.tv_nsec, status.st_mtim.tv_sec);
  if (before && before->stamp != 0 && before->stamp == found.stamp)
    found.contents = before->contents;
  else if (const auto file = llvm::MemoryBuffer::getFile(path, false, false, /*IsVolatile=*/true))
    found.contents = llvm::xxh3_64bits((*file)->getBuffer());
  return found;
}

llvm::ErrorOr<llvm::vfs::Status> ProbingFileSystem::status(const llvm::Twine &path) {
  note(path.str());
  return ProxyFileSystem::status(path);
}

llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>>
ProbingFileSystem::openFileForRead(const llvm::Twine &path) {
  note(path.str());
  return ProxyFileSystem::openFileForRead(path);
}

void ProbingFileSystem::note(const std::string &path) {
  if (seen.insert(path).second)
    probes.push_back(probe(path, probes.size(), aliases, nullptr));
}

std::vector<std::string> changedPaths(llvm::ArrayRef<Probe> probes) {
  std::vector<std::string> paths;
  Aliases aliases;
  for (const auto &[index, before] : llvm::enumerate(probes)) {
    const Probe now = probe(before.path, index, aliases, &before);
    if (now.type != before.type || now.firstAlias != before.firstAlias ||
        now.contents != before.contents)
      paths.push_back(before.path);
  }
  return paths;
}

} // namespace dpcxx::frontend
