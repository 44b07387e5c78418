// The file holds the precompiled header, the manifest, the former's size, and a hash of all three.
#include "toolchains/frontend/header_cache/entry.hpp"

#include "support/message.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/xxhash.h>

namespace dpcxx::frontend {

constexpr size_t WordSize = sizeof(uint64_t);

Probe Probe::of(llvm::StringRef path, llvm::sys::fs::UniqueID *identity) {
  llvm::sys::fs::file_status status;
  if (llvm::sys::fs::status(path, status))
    return {.path = path.str()};
  if (llvm::sys::fs::is_directory(status))
    return {.path = path.str(), .size = Directory};
  if (identity)
    *identity = status.getUniqueID();
  return {.path = path.str(),
          .size = static_cast<int64_t>(status.getSize()),
          .modificationTime = status.getLastModificationTime().time_since_epoch().count()};
}

uint64_t Manifest::hashOf(llvm::StringRef word) { return llvm::xxh3_64bits(word); }

bool Manifest::mentions(llvm::StringRef word) const {
  return llvm::binary_search(words, hashOf(word));
}

std::string HeaderEntry::encode(llvm::StringRef precompiled, Manifest &manifest) {
  uint64_t size = precompiled.size();
  std::string bytes = (precompiled + toBytes(manifest) + toBytes(size)).str();
  uint64_t checksum = llvm::xxh3_64bits(bytes);
  bytes += toBytes(checksum);
  return bytes;
}

std::optional<HeaderEntry> HeaderEntry::decode(std::unique_ptr<llvm::MemoryBuffer> file) {
  const llvm::StringRef bytes = file->getBuffer();
  uint64_t size = 0;
  HeaderEntry entry;
  if (bytes.size() < 2 * WordSize ||
      !fromBytes(bytes.drop_back(WordSize).take_back(WordSize), size) ||
      !fromBytes(bytes.drop_back(2 * WordSize).substr(size), entry.manifest))
    return std::nullopt;
  entry.precompiled = bytes.take_front(size);
  entry.file = std::move(file);
  return entry;
}

bool HeaderEntry::validate() {
  const llvm::StringRef bytes = file->getBuffer();
  uint64_t checksum = 0;
  if (!fromBytes(bytes.take_back(WordSize), checksum) ||
      checksum != llvm::xxh3_64bits(bytes.drop_back(WordSize)))
    return false;
  for (const auto &[index, before] : llvm::enumerate(manifest.probes)) {
    if (llvm::any_of(before.includes, [&](uint32_t at) { return at >= manifest.probes.size(); }))
      return false;
    llvm::sys::fs::UniqueID identity;
    const Probe now = Probe::of(before.path, &identity);
    if (now.size != before.size || now.modificationTime != before.modificationTime)
      return false;
    if (now.size >= 0)
      probesByIdentity.try_emplace(identity, index);
  }
  return true;
}

std::optional<uint32_t> HeaderEntry::probeOf(llvm::sys::fs::UniqueID identity) const {
  const auto found = probesByIdentity.find(identity);
  return found == probesByIdentity.end() ? std::nullopt : std::optional(found->second);
}

} // namespace dpcxx::frontend
