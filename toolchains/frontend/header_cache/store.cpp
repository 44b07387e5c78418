#include "toolchains/frontend/header_cache/store.hpp"

#include "support/digest.hpp"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <thread>

#include <utime.h>

namespace dpcxx::frontend {

namespace fs = llvm::sys::fs;

constexpr llvm::StringLiteral EntryExtension = ".pch";
constexpr unsigned PrivateFile = 0600;
/// A build that is stopped while it holds the lock must not stop the others.
constexpr std::chrono::seconds LongestWait(30);
constexpr std::chrono::milliseconds Pause(20);

HeaderStore::HeaderStore(llvm::StringRef cacheFolder, std::string key)
    : folder((cacheFolder + "/headers").str()), key(std::move(key)) {}

std::string HeaderStore::pathOf(llvm::StringRef variant, llvm::StringRef extension) const {
  return folder + "/" + key + "-" + digest(variant) + extension.str();
}

std::optional<HeaderEntry>
HeaderStore::find(llvm::function_ref<bool(const Manifest &)> fits) const {
  std::error_code error;
  for (fs::directory_iterator file(folder, error), end; !error && file != end;
       file.increment(error)) {
    const llvm::StringRef name = llvm::sys::path::filename(file->path());
    if (!name.starts_with(key) || !name.ends_with(EntryExtension))
      continue;
    auto bytes = llvm::MemoryBuffer::getFile(file->path(), /*IsText=*/false,
                                             /*RequiresNullTerminator=*/false);
    std::optional<HeaderEntry> entry =
        bytes ? HeaderEntry::decode(std::move(*bytes)) : std::nullopt;
    if (entry && fits(entry->manifest) && entry->validate()) {
      // The cache is trimmed by age.
      utime(file->path().c_str(), nullptr);
      return entry;
    }
  }
  return std::nullopt;
}

llvm::Error HeaderStore::lock(llvm::StringRef variant) {
  int descriptor = -1;
  std::error_code error = fs::create_directories(folder, /*IgnoreExisting=*/true, fs::owner_all);
  if (!error)
    error = fs::openFileForWrite(pathOf(variant, ".lock"), descriptor, fs::CD_OpenAlways,
                                 fs::OF_None, PrivateFile);
  if (error)
    return llvm::createStringError("cannot write to '" + folder + "': " + error.message());
  lockFile = std::make_unique<llvm::raw_fd_ostream>(descriptor, /*shouldClose=*/true);
  // LLVM would try every millisecond, and many who wait would starve the one who works.
  for (auto left = LongestWait / Pause; left > 0; --left) {
    if (fs::tryLockFile(descriptor) != std::errc::no_lock_available)
      break;
    std::this_thread::sleep_for(Pause);
  }
  return llvm::Error::success();
}

void HeaderStore::save(llvm::StringRef variant, llvm::StringRef bytes) const {
  llvm::Expected<fs::TempFile> file =
      fs::TempFile::create(pathOf(variant, "-%%%%%%%%.partial"), PrivateFile);
  if (!file)
    return llvm::consumeError(file.takeError());
  llvm::raw_fd_ostream stream(file->FD, /*shouldClose=*/false, /*unbuffered=*/true);
  stream << bytes;
  const bool isWritten = !stream.has_error();
  stream.clear_error();
  llvm::consumeError(isWritten ? file->keep(pathOf(variant, EntryExtension)) : file->discard());
}

} // namespace dpcxx::frontend
