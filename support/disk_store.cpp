// A file holds its entry's bytes, then a checksum of them and the key.
#include "support/disk_store.hpp"

#include "support/files.hpp"
#include "support/pack.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BLAKE3.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/xxhash.h>

#include <thread>

#include <unistd.h>
#include <utime.h>

namespace dpcxx {

namespace fs = llvm::sys::fs;
namespace endian = llvm::support::endian;

constexpr size_t ChecksumSize = sizeof(uint64_t);
constexpr size_t LargeEntry = 1 << 20;
/// A build that is stopped while it holds a lock must not stop the others.
constexpr std::chrono::seconds LongestWait(30);
constexpr std::chrono::milliseconds Pause(20);

static std::string trimStampOf(llvm::StringRef root) { return (root + "/trimmed").str(); }

static uint64_t checksumOf(llvm::StringRef key, llvm::StringRef bytes) {
  return llvm::xxh3_64bits(key) ^ llvm::xxh3_64bits(bytes);
}

DiskStore::DiskStore(llvm::StringRef root, llvm::StringRef section)
    : root(root), folder((root + "/" + section).str()) {}

std::string DiskStore::keyOf(llvm::ArrayRef<std::string> parts) {
  return llvm::toHex(llvm::BLAKE3::hash<16>(llvm::arrayRefFromStringRef(writePack(parts))), true);
}

std::optional<DiskStore::Entry> DiskStore::find(llvm::StringRef key) const {
  auto file =
      llvm::MemoryBuffer::getFile(pathOf(key), /*IsText=*/false, /*RequiresNullTerminator=*/false);
  if (!file || (*file)->getBufferSize() < ChecksumSize)
    return std::nullopt;
  const llvm::StringRef bytes = (*file)->getBuffer().drop_back(ChecksumSize);
  const uint64_t checksum = endian::read64le(bytes.end());
  if (checksum != checksumOf(key, bytes))
    return std::nullopt;
  utime(pathOf(key).c_str(), nullptr);
  return Entry{std::move(*file), bytes, checksum};
}

bool DiskStore::contains(llvm::StringRef key) const { return fs::exists(pathOf(key)); }

DiskStore::Entry DiskStore::store(llvm::StringRef key, llvm::StringRef bytes) const {
  const uint64_t checksum = checksumOf(key, bytes);
  auto file = llvm::WritableMemoryBuffer::getNewUninitMemBuffer(bytes.size() + ChecksumSize);
  endian::write64le(llvm::copy(bytes, file->getBufferStart()), checksum);
  const llvm::StringRef contents = file->getMemBufferRef().getBuffer();
  if (!fs::create_directories(folder, /*IgnoreExisting=*/true, fs::owner_all))
    llvm::consumeError(replaceFile(pathOf(key), contents));
  if (bytes.size() >= LargeEntry)
    unlink(trimStampOf(root).c_str());
  return {std::move(file), contents.drop_back(ChecksumSize), checksum};
}

llvm::Expected<Descriptor> DiskStore::lock(llvm::StringRef key) const {
  int number = -1;
  std::error_code error = fs::create_directories(folder, /*IgnoreExisting=*/true, fs::owner_all);
  if (!error)
    error = fs::openFileForWrite(pathOf(key) + ".lock", number, fs::CD_OpenAlways);
  if (error)
    return llvm::createStringError("cannot write to '" + folder + "': " + error.message());
  // LLVM would try every millisecond, and many who wait would starve the one who works.
  for (auto left = LongestWait / Pause;
       left > 0 && fs::tryLockFile(number) == std::errc::no_lock_available; --left)
    std::this_thread::sleep_for(Pause);
  return Descriptor(number);
}

namespace {
struct File {
  llvm::sys::TimePoint<> used;
  uint64_t bytes;
  std::string path;
};
} // namespace

static std::vector<File> filesIn(const std::string &folder) {
  std::vector<File> files;
  std::error_code error;
  for (fs::recursive_directory_iterator each(folder, error, false), end; each != end && !error;
       each.increment(error))
    if (const auto status = each->status(); status && status->type() == fs::file_type::regular_file)
      files.push_back({status->getLastModificationTime(), status->getSize(), each->path()});
  return files;
}

DiskStore::Usage DiskStore::usage() const {
  Usage usage;
  for (const File &file : filesIn(folder)) {
    ++usage.files;
    usage.bytes += file.bytes;
  }
  return usage;
}

void DiskStore::clear() const { std::ignore = fs::remove_directories(folder); }

void DiskStore::trim(llvm::StringRef root, llvm::ArrayRef<const char *> sections, uint64_t limit) {
  fs::file_status status;
  if (!fs::status(trimStampOf(root), status) &&
      std::chrono::abs(std::chrono::system_clock::now() - status.getLastModificationTime()) <
          std::chrono::minutes(1))
    return;
  llvm::consumeError(writeFile(trimStampOf(root), "\n"));

  std::vector<File> files;
  for (const char *section : sections)
    llvm::append_range(files, filesIn(DiskStore(root, section).folder));
  llvm::sort(files, [](const File &left, const File &right) { return left.used > right.used; });
  uint64_t total = 0;
  for (const File &file : files)
    if ((total += file.bytes) > limit)
      unlink(file.path.c_str());
}

} // namespace dpcxx
